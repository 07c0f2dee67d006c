package gitops_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bindery-dev/bindery/gitops"
)

func history(t *testing.T, r gitops.Remote, base *gitops.Snapshot, path string) string {
	t.Helper()
	var lines []string
	for v, err := range r.History(t.Context(), base, path) {
		check(t, err)
		if v.Content == nil {
			v.Content = []byte("deleted")
		}
		lines = append(lines, v.Commit+" "+string(v.Content))
	}
	return strings.Join(lines, "\n")
}

func TestHistory(t *testing.T) {
	eachTransport(t, func(t *testing.T, f *fixture) {
		equal(t, history(t, f.Remote, f.tip(), "d/f"), "")
		root := f.push(write("first", "1"))
		created := f.push(write("d/f", "one"))
		deleted := f.push(remove("d/f"))
		// These put the older versions beyond the first batch.
		tip := deleted
		for range 20 {
			tip = f.git("commit-tree", "-p", tip, "-m", "Idle", deleted+"^{tree}")
		}
		f.git("update-ref", "refs/heads/main", tip)
		emptied := f.push(write("d/f", ""))
		merged := f.git("commit-tree", "-p", emptied, "-p", created, "-m", "Merge", created+"^{tree}")
		f.git("update-ref", "refs/heads/main", merged)
		f.push(write("d/other", "1"))
		base := f.tip()
		f.push(write("d/f", "after the base"))

		equal(t, history(t, f.Remote, base, "d/f"), fmt.Sprintf("%s one\n%s \n%s deleted\n%s one", merged, emptied, deleted, created))
		equal(t, history(t, f.Remote, base, "first"), root+" 1")
		equal(t, history(t, f.Remote, base, "never"), "")
		for v, err := range f.History(t.Context(), base, "d/f") {
			check(t, err)
			equal(t, v.Commit, merged)
			break
		}
	})
}

func TestShallowRemote(t *testing.T) {
	f := newFixture(t, "local")
	f.push(write("f", "1"))
	second, third := f.push(write("f", "2")), f.push(write("f", "3"))
	f.URL = filepath.Join(f.root, "shallow")
	f.git("clone", "--bare", "--depth=2", "file://"+f.bare, f.URL)
	fourth := f.push(write("f", "4"))
	equal(t, history(t, f.Remote, f.tip(), "f"), fmt.Sprintf("%s 4\n%s 3\n%s 2", fourth, third, second))
}
