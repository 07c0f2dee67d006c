package catalog

import (
	"cmp"
	"net/netip"

	"github.com/bindery-dev/bindery/config/api/openchoreo"
)

// The types of API.
const (
	REST    = "REST"
	GraphQL = "GraphQL"
	GRPC    = "gRPC"
)

// The exposure levels.
const (
	ProjectLevel      = "Project"
	OrganizationLevel = "Organization"
	PublicLevel       = "Public"
)

// Surface is any type of API in one shape.
type Surface struct {
	// Field is rest, graphql or grpc.
	Field   string
	Backend openchoreo.Backend
	openchoreo.Access
	Operations []Operation
}

// Operation is an HTTP operation, or a gRPC one as the request that carries it.
type Operation = openchoreo.HTTPOperation

// SurfaceOf returns the part of a definition that its type names, and false if
// that is missing.
func SurfaceOf(d openchoreo.APIDefinition) (Surface, bool) {
	switch {
	case d.Type == REST && d.REST != nil:
		return Surface{"rest", d.REST.Backend, d.REST.Access, d.REST.Operations}, true
	case d.Type == GraphQL && d.GraphQL != nil:
		return Surface{"graphql", d.GraphQL.Backend, d.GraphQL.Access, d.GraphQL.Operations}, true
	case d.Type == GRPC && d.GRPC != nil:
		surface := Surface{Field: "grpc", Backend: d.GRPC.Backend, Access: d.GRPC.Access}
		for _, o := range d.GRPC.Operations {
			path := "/" + o.Service + "/" + cmp.Or(o.Method, "{method}")
			surface.Operations = append(surface.Operations, Operation{Method: "POST", Path: path, Access: o.Access})
		}
		return surface, true
	}
	return Surface{}, false
}

// ParseRange reads an address range, or one address as a range of its own.
func ParseRange(s string) (netip.Prefix, error) {
	if address, err := netip.ParseAddr(s); err == nil {
		return address.Prefix(address.BitLen())
	}
	prefix, err := netip.ParsePrefix(s)
	return prefix.Masked(), err
}
