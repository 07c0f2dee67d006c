package commits

import (
	"slices"
	"testing"

	"github.com/bindery-dev/bindery/config/api/openchoreo"
)

const listed = "https://git.example.com/acme/deploy.git,\n  git@git.example.com:acme/keys ssh://git@git.example.com/acme/abs https://github.com/acme/hub"

func TestPermit(t *testing.T) {
	for address, want := range map[string]bool{
		"https://git.example.com/acme/deploy.git":               true,
		"HTTPS://Git.Example.com:443/acme/deploy/":              true,
		"git@git.example.com:acme/keys.git":                     true,
		"ssh://git@git.example.com:22/acme/abs.git":             true,
		"http://git.example.com/acme/deploy.git":                false,
		"https://git.example.com:8443/acme/deploy.git":          false,
		"https://git.example.com/acme/deploy-two.git":           false,
		"https://git.example.com/acme/deploy.git/more":          false,
		"https://git.example.com/acme":                          false,
		"https://git.example.com/acme/Deploy.git":               false,
		"https://git.example.com.example.org/acme/deploy.git":   false,
		"https://git.example.com@example.org/acme/deploy.git":   false,
		"https://someone@git.example.com/acme/deploy.git":       false,
		"https://git.example.com/acme/deploy.git/../other.git":  false,
		"https://git.example.com/other/../acme/deploy.git":      false,
		"https://git.example.com/acme/deploy/%2e%2e/other":      false,
		"https://git.example.com/acme%2Fdeploy.git":             false,
		"https://git.example.com//acme/deploy.git":              false,
		"https://git.example.com/acme/deploy.git?x=1":           false,
		"https://git.example.com/acme/deploy.git\n":             false,
		"https://example.org\\@git.example.com/acme/deploy.git": false,
		"root@git.example.com:acme/keys":                        false,
		"git@git.example.com:/acme/keys":                        false,
		"":                                                      false,
	} {
		if err := permit(listed, address); (err == nil) != want {
			t.Errorf("%q: got %v, want permitted: %t", address, err, want)
		}
		if permit("", address) == nil || permit("*", address) == nil {
			t.Errorf("%q is permitted without being listed", address)
		}
	}
}

func TestPullRequestStaysAtTheRepository(t *testing.T) {
	const https, ssh = "https://git.example.com/acme/deploy.git", "git@git.example.com:acme/keys"
	for _, c := range []struct {
		repoURL, provider, apiURL, repository string
		want                                  bool
	}{
		{https, "gitea", "", "", true},
		{https, "gitea", "https://git.example.com:443/api/v1", "acme/deploy", true},
		{ssh, "gitlab", "", "", true},
		{ssh, "gitlab", "", "acme/deploy", true},
		{"https://github.com/acme/hub", "", "https://api.github.com", "", true},
		{https, "gitea", "https://example.org", "", false},
		{https, "gitea", "https://git.example.com:8443", "", false},
		{https, "gitea", "https://git.example.com/pages/..", "", false},
		{https, "gitea", "https://git.example.com/pages", "", false},
		{https, "gitea", "", "acme/other", false},
		{ssh, "gitlab", "http://git.example.com", "", false},
		{"https://github.com/acme/hub", "", "https://api.other.ghe.com", "", false},
	} {
		spec := openchoreo.GitCommitRequestSpec{RepoURL: c.repoURL, PullRequest: &openchoreo.CommitPullRequest{Provider: c.provider, APIURL: c.apiURL, Repository: c.repository}}
		if got := !slices.ContainsFunc(reached(spec), func(address string) bool { return permit(listed, address) != nil }); got != c.want {
			t.Errorf("%+v reaches %q, and is permitted: %t", c, reached(spec), got)
		}
	}
}
