// Package gitops reads and writes Git repositories without a checkout: objects
// live in memory and nothing is written to disk.
//
// [Remote.Fetch] gives a revision as a file system. To write, take
// [Remote.Tip], work out the changes from it, perhaps with [Owner.Plan], and
// [Remote.Push] them, all inside [Retry] so that losing a race to another
// writer starts over from the new tip.
//
// Errors that no retry will mend are api.Problems. No error holds a credential.
package gitops

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/bindery-dev/bindery/config/api"
	"github.com/bindery-dev/bindery/internal/gitwire"
)

// patience is how long a connection may carry no data. A busy Git server sends
// a keep-alive every few seconds.
const patience = time.Minute

// Remote is a repository and the means to get in. It holds no connection and
// is safe for concurrent use.
type Remote struct {
	// URL is a local path, a file, http, https or ssh URL, or user@host:path.
	// A local repository needs git on the PATH.
	URL string
	// Credentials is the data of a Secret with Flux's key names. HTTP takes
	// username and password, or bearerToken, and ca.crt or caFile. SSH takes
	// identity, known_hosts, and password if the identity is encrypted.
	//
	// A GitHub App is githubAppID, githubAppPrivateKey, githubAppInstallationID
	// or githubAppInstallationOwner, and perhaps githubAppBaseURL. A proxy is
	// proxy.address, perhaps with proxy.username and proxy.password; without
	// one, HTTPS_PROXY, HTTP_PROXY, NO_PROXY and, for SSH, ALL_PROXY apply.
	Credentials map[string][]byte
	// Ambient uses what the user has when there are no Credentials.
	//
	// For SSH that is ssh-agent and the default key files, with the known hosts
	// in the files of SSH_KNOWN_HOSTS or else ~/.ssh/known_hosts.
	//
	// For HTTP it is GIT_SSL_CAINFO and, once the server asks, a token and then
	// Git's credential helper, which may not prompt. A token goes only to its
	// own server:
	//
	//	GH_TOKEN, GITHUB_TOKEN                        GITHUB_SERVER_URL, or else github.com
	//	GH_ENTERPRISE_TOKEN, GITHUB_ENTERPRISE_TOKEN  GH_HOST
	//	GITLAB_TOKEN                                  GITLAB_HOST, or else CI_SERVER_URL, or else gitlab.com
	//	CI_JOB_TOKEN                                  CI_SERVER_URL
	//	GITEA_TOKEN                                   GITEA_SERVER_URL
	Ambient bool
	// SigningKey, if not nil, signs what Push and Propose commit. It is the data
	// of a Secret with Flux's key names: git.asc and perhaps passphrase for PGP,
	// or identity and perhaps password for SSH.
	SigningKey map[string][]byte
	// Sparse is for a caller that reads few files. Where the server allows it, a
	// Snapshot of a branch or tag then fetches a file's content when it is first
	// needed, under the context given to Tip or Fetch.
	Sparse bool

	tokens *gitwire.TokenCache
}

// String returns the URL with no credentials in it.
func (r Remote) String() string { return gitwire.Redact(r.URL) }

// IsLocal reports whether url is a plain path, which a caller may want to
// resolve against a folder of its own. A file URL is not one.
func IsLocal(url string) bool { return gitwire.IsLocal(url) }

// HTTPClient returns a client for a hosting service's API, with the remote's
// certificate authority, proxy and time-out. It adds no credentials to a
// request, and follows no redirect to another server.
func (r Remote) HTTPClient() (*http.Client, error) {
	client, err := r.target().Client()
	return client, r.named(err)
}

// Token returns the password or token that the remote logs in with, or a GitHub
// App's installation token, for a hosting service's API. For an SSH remote it
// is bearerToken or the App in Credentials, or what Ambient finds for HTTPS on
// the same host. Having none is api.Problems.
func (r Remote) Token(ctx context.Context) (string, error) {
	token, err := r.target().Token(ctx)
	return token, r.named(err)
}

func (r Remote) target() gitwire.Target {
	return gitwire.Target{URL: r.URL, Credentials: r.Credentials, Ambient: r.Ambient, Patience: patience, Tokens: r.tokens}
}

func (r Remote) open(ctx context.Context, service gitwire.Service) (*gitwire.Session, error) {
	return gitwire.Open(ctx, r.target(), service)
}

// after returns r with the token, if any, that fetching base obtained.
func (r Remote) after(base *Snapshot) Remote {
	r.tokens = base.tokens
	return r
}

// named puts the repository in front of an error, or of each problem that has
// no file.
func (r Remote) named(err error) error {
	problems, invalid := errors.AsType[api.Problems](err)
	switch {
	case err == nil || r.URL == "":
		return err
	case !invalid:
		return fmt.Errorf("%s: %w", r, err)
	}
	problems = slices.Clone(problems)
	for i, p := range problems {
		if p.File == "" {
			problems[i].Message = r.String() + ": " + p.Message
		}
	}
	if errors.Is(err, ErrEmpty) {
		return emptyError{problems}
	}
	return problems
}
