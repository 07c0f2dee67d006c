//go:build e2e

package e2e

import (
	"crypto/rand"
	"net/http"
	"testing"
	"time"

	vault "github.com/hashicorp/vault/api"
)

// startVault runs Vault in memory, unsealed, with a version 2 KV engine at
// secret/. The client has its Address and the root Token.
func startVault(t *testing.T) *vault.Client {
	t.Helper()
	host, token := "127.0.0.1:"+unusedPort(t), rand.Text()
	startDaemon(t, "http://"+host+"/v1/sys/health",
		"vault", "server", "-dev", "-dev-no-store-token", "-dev-listen-address="+host, "-dev-root-token-id="+token)
	client, err := vault.NewClient(&vault.Config{Address: "http://" + host, HttpClient: &http.Client{Timeout: time.Minute}})
	check(t, err)
	client.SetToken(token)
	client.ClearNamespace()
	// Vault is healthy before it has made the root token and the KV engine.
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		if config, err := client.Logical().ReadWithContext(t.Context(), "secret/config"); err == nil && config != nil {
			return client
		} else if time.Now().After(deadline) {
			t.Fatalf("Vault has no KV engine: %v", err)
		}
	}
}

// vaultToken returns a token that may do what a policy in HCL allows, and no more.
func vaultToken(t *testing.T, root *vault.Client, policy string) string {
	t.Helper()
	name := rand.Text()
	check(t, root.Sys().PutPolicyWithContext(t.Context(), name, policy))
	created, err := root.Auth().Token().CreateWithContext(t.Context(), &vault.TokenCreateRequest{Policies: []string{name}, NoDefaultPolicy: true})
	check(t, err)
	return created.Auth.ClientToken
}
