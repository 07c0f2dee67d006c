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
}

// String returns the URL with no credentials in it.
func (r Remote) String() string { return gitwire.Redact(r.URL) }

// IsLocal reports whether url is a plain path, which a caller may want to
// resolve against a folder of its own. A file URL is not one.
func IsLocal(url string) bool { return gitwire.IsLocal(url) }

func (r Remote) open(ctx context.Context, service gitwire.Service) (*gitwire.Session, error) {
	target := gitwire.Target{URL: r.URL, Credentials: r.Credentials, Ambient: r.Ambient, Patience: patience}
	return gitwire.Open(ctx, target, service)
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
	return problems
}
