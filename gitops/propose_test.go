package gitops_test

import (
	"errors"
	"testing"

	"github.com/bindery-dev/bindery/gitops"
)

func TestPropose(t *testing.T) {
	eachTransport(t, func(t *testing.T, f *fixture) {
		f.git("config", "receive.denyNonFastForwards", "true")
		propose := func(changes ...gitops.Change) string {
			return must(f.Propose(t.Context(), f.tip(), "pr", commitOf(changes...)))(t)
		}
		parents := func() string { return f.git("log", "-1", "--format=%P", "pr") }
		_, err := f.Propose(t.Context(), f.tip(), "pr", commitOf(write("a", "1")))
		wantProblem(t, err, "has no commit")
		base := f.push(write("a", "1"))
		_, err = f.Propose(t.Context(), f.tip(), "main", commitOf(write("a", "2")))
		wantProblem(t, err, "another name")
		equal(t, propose(write("a", "1")), "")

		first := propose(write("b", "1"))
		equal(t, parents(), base)
		second := propose(write("c", "1"))
		equal(t, parents(), first)
		equal(t, f.git("ls-tree", "--name-only", "pr"), "a\nc")
		equal(t, propose(write("c", "1")), second)

		base = f.push(write("a", "2"))
		third := propose(write("c", "1"))
		equal(t, parents(), second+" "+base)
		equal(t, f.git("diff", "--name-only", "main...pr"), "c")
		equal(t, propose(write("c", "1")), third)
		f.git("fsck", "--strict")

		equal(t, errors.Is(f.DeleteBranch(t.Context(), "pr", second), gitops.ErrMoved), true)
		wantProblem(t, f.DeleteBranch(t.Context(), "pr", ""), "not a full hash")
		check(t, f.DeleteBranch(t.Context(), "pr", third))
		check(t, f.DeleteBranch(t.Context(), "pr", third))
		equal(t, f.git("branch", "--list", "pr"), "")
	})
}
