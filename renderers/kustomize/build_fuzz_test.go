package kustomize

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/fluxcd/pkg/envsubst"
	"github.com/fluxcd/pkg/envsubst/parse"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// A sound document has no alias left, and a fault says where and why.
func FuzzDocuments(f *testing.F) {
	for _, seed := range []string{"a: &x {k: 1}\nb: {<<: *x}\n---\nc: 1\nc: 2\n", "a: &x [*x]", "--- a\n--- b", "a: {{ b }}", "<<: 1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		documents, faults := parseDocuments("f.yaml", content)
		var walk func(node *yaml.Node)
		walk = func(node *yaml.Node) {
			if node.Kind == yaml.AliasNode {
				t.Errorf("the alias %s is left", node.Value)
			}
			for _, child := range node.Content {
				walk(child)
			}
		}
		for _, d := range documents {
			walk(d.node)
		}
		for _, fault := range faults {
			if fault.File != "f.yaml" || fault.Message == "" {
				t.Errorf("got %+v", fault)
			}
		}
	})
}

// The bound on growth holds, and unsetIn agrees with the library.
func FuzzSubstitution(f *testing.F) {
	for _, seed := range []string{"${A} $${B}", "${A//a/${A}}", "${C:=${A^^}}", "${A:1:2}${#A}", "${A/#a/bb}${B}", "${"} {
		f.Add(seed, "banana")
	}
	f.Fuzz(func(t *testing.T, text, value string) {
		vars := variables{"A": value}
		tree, err := parse.Parse(text)
		if err != nil || vars.longest(tree.Root) > 1<<20 {
			return
		}
		got, err := envsubst.Eval(text, vars.get)
		if unset, malformed := vars.unsetIn(text); (err != nil) != (malformed || len(unset) > 0) {
			t.Errorf("the library gives %v, and unsetIn %v, %t", err, unset, malformed)
		}
		// A change of case can make three bytes of one.
		if most := 3*vars.longest(tree.Root) + strings.Count(text, "$"); len(got) > most {
			t.Errorf("%q is longer than %d", got, most)
		}
	})
}

func FuzzUnmount(f *testing.F) {
	for _, seed := range []string{"/a/b", "/../a", "x/a", "/a/../..", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, rest string) {
		if name, err := unmount(mount + rest); err == nil && !fs.ValidPath(strings.ToValidUTF8(name, "x")) {
			t.Errorf("%q is outside the source", name)
		}
	})
}
