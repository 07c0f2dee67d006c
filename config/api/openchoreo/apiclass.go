package openchoreo

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// APIClass holds the policies that the gateways enforce on an API.
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=bindery
type APIClass struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec APIClassSpec `json:"spec,omitempty"`
}

// APIClassSpec holds the policies for each type of API. A type without its
// own takes RESTPolicy, so that changing an API's type cannot open it.
type APIClassSpec struct {
	// RESTPolicy is for REST APIs, and for the types without their own.
	RESTPolicy *LevelPolicies `json:"restPolicy,omitempty"`
	// GraphQLPolicy is for GraphQL APIs.
	GraphQLPolicy *LevelPolicies `json:"graphqlPolicy,omitempty"`
	// GRPCPolicy is for gRPC APIs.
	GRPCPolicy *LevelPolicies `json:"grpcPolicy,omitempty"`
	// Constraints apply to every Binding with an API of this Class.
	Constraints []Constraint `json:"constraints,omitempty"`
	// Probes apply to every Binding with an API of this Class.
	Probes []Probe `json:"probes,omitempty"`
}

// LevelPolicies holds a policy for each exposure level. A level's policy is
// merged over Defaults field by field; lists replace.
type LevelPolicies struct {
	// Defaults applies at both gateways.
	Defaults *APIPolicy `json:"defaults,omitempty"`
	// Public applies at the public gateway.
	Public *APIPolicy `json:"public,omitempty"`
	// Organization applies at the organization's gateway.
	Organization *APIPolicy `json:"organization,omitempty"`
}

// APIPolicy is what a gateway enforces on one route.
type APIPolicy struct {
	// RateLimit caps the requests.
	RateLimit *RateLimit `json:"rateLimit,omitempty"`
	// Authentication says how callers prove who they are.
	Authentication *Authentication `json:"authentication,omitempty"`
	// CORS says which other sites' pages may call.
	CORS *CORS `json:"cors,omitempty"`
	// Security limits where requests come from and how.
	Security *Security `json:"security,omitempty"`
	// CircuitBreaker caps the load on the backend.
	CircuitBreaker *CircuitBreaker `json:"circuitBreaker,omitempty"`
	// Mediation changes headers.
	Mediation *Mediation `json:"mediation,omitempty"`
}

// RateLimit caps the requests that each gateway replica lets through.
type RateLimit struct {
	// Requests is how many pass in each Window.
	// +kubebuilder:validation:Minimum=1
	Requests int64 `json:"requests"`
	// Window is a duration such as 1s, 1m, 1h or 24h.
	Window string `json:"window"`
}

// Authentication says how callers prove who they are.
type Authentication struct {
	// Type is jwt, apikey, or oauth2, whose tokens are checked as JWTs.
	// +kubebuilder:validation:Enum=jwt;apikey;oauth2
	Type string `json:"type"`
	// JWT says which tokens are valid.
	JWT *JWT `json:"jwt,omitempty"`
	// APIKey is for the type apikey.
	APIKey *APIKey `json:"apikey,omitempty"`
	// OAuth2 holds the scopes that every token needs.
	OAuth2 *OAuth2 `json:"oauth2,omitempty"`
}

// JWT says which tokens are valid.
type JWT struct {
	// JWKS is the URL of the signing keys. It defaults to the Environment's.
	JWKS string `json:"jwks,omitempty"`
	// Issuer must equal a token's iss.
	Issuer string `json:"issuer"`
	// Audience holds the values of which a token's aud needs one.
	Audience []string `json:"audience,omitempty"`
}

// APIKey says where callers send their key, and which keys are valid.
type APIKey struct {
	// Header names the header that carries the key.
	Header string `json:"header,omitempty"`
	// QueryParam names the query parameter that carries the key.
	QueryParam string `json:"queryParam,omitempty"`
	// SecretName names a Secret or SecretReference with a key for each client.
	SecretName string `json:"secretName,omitempty"`
}

// OAuth2 holds the scopes that every token needs.
type OAuth2 struct {
	// TokenURL tells callers where to get a token. It annotates the route.
	TokenURL string `json:"tokenUrl,omitempty"`
	// Scopes must all be in a token.
	Scopes []string `json:"scopes,omitempty"`
}

// CORS says which other sites' pages may call the API.
type CORS struct {
	// AllowOrigins are such as https://example.com.
	AllowOrigins []string `json:"allowOrigins,omitempty"`
	// AllowMethods are those that a page may use.
	AllowMethods []string `json:"allowMethods,omitempty"`
	// AllowHeaders are those that a page may send.
	AllowHeaders []string `json:"allowHeaders,omitempty"`
	// ExposeHeaders are those that a page may read.
	ExposeHeaders []string `json:"exposeHeaders,omitempty"`
	// MaxAge is in seconds.
	MaxAge *int32 `json:"maxAge,omitempty"`
}

// Security limits where requests come from and how.
type Security struct {
	// AllowedIPs, if set, are the only addresses or ranges let through.
	AllowedIPs []string `json:"allowedIPs,omitempty"`
	// BlockedIPs are refused, even inside AllowedIPs.
	BlockedIPs []string `json:"blockedIPs,omitempty"`
	// RequireTLS attaches the route to the Gateway's HTTPS listener alone.
	RequireTLS *bool `json:"requireTLS,omitempty"`
	// MinTLSVersion is checked against what the DataPlane declares.
	MinTLSVersion string `json:"minTLSVersion,omitempty"`
}

// CircuitBreaker caps the load on a backend.
type CircuitBreaker struct {
	// Enabled turns the limits on.
	Enabled bool `json:"enabled"`
	// MaxConnections caps the connections to the backend.
	MaxConnections *int32 `json:"maxConnections,omitempty"`
	// MaxPendingRequests caps the requests that wait for a connection.
	MaxPendingRequests *int32 `json:"maxPendingRequests,omitempty"`
	// MaxParallelRequests caps the requests under way.
	MaxParallelRequests *int32 `json:"maxParallelRequests,omitempty"`
	// MaxParallelRetries caps the retries under way.
	MaxParallelRetries *int32 `json:"maxParallelRetries,omitempty"`
}

// Mediation changes headers on the way in and out.
type Mediation struct {
	// RequestTransformations apply on the way to the backend.
	RequestTransformations []Transformation `json:"requestTransformations,omitempty"`
	// ResponseTransformations apply on the way back.
	ResponseTransformations []Transformation `json:"responseTransformations,omitempty"`
}

// Transformation changes headers.
type Transformation struct {
	// Type is addHeader, setHeader or removeHeader.
	// +kubebuilder:validation:Enum=addHeader;setHeader;removeHeader
	Type string `json:"type"`
	// Headers holds the names and values to add or set.
	Headers map[string]string `json:"headers,omitempty"`
	// HeaderName is the header to remove.
	HeaderName string `json:"headerName,omitempty"`
}
