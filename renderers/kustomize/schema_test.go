package kustomize_test

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/bindery-dev/bindery/renderers/kustomize"
)

// Each build patches a list that only its own schema can tell it to merge, and
// one that the built-in schema does.
func TestSchemasChangeNoOtherBuild(t *testing.T) {
	const objects = `{apiVersion: example.com/v1, kind: Thing, metadata: {name: t}, parts: [{name: %[1]s, id: same}]}
---
{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: %[1]s}]}}`
	const schema = `{"definitions": {"Thing": {"type": "object",
		"x-kubernetes-group-version-kind": [{"group": "example.com", "version": "v1", "kind": "Thing"}],
		"properties": {"parts": {"type": "array", "items": {"type": "object"},
			"x-kubernetes-patch-merge-key": %q, "x-kubernetes-patch-strategy": "merge"}}}}}`
	tree := func(fields, key string) files {
		return files{
			"kustomization.yaml": fields + "\nresources: [a.yaml]\npatches: [{path: b.yaml}]",
			"a.yaml":             fmt.Sprintf(objects, "a"), "b.yaml": fmt.Sprintf(objects, "b"),
			"schema.json": fmt.Sprintf(schema, key),
		}
	}
	trees := []files{tree("", ""), tree("namespace: x", ""), tree("openapi: {path: schema.json}", "name"), tree("openapi: {path: schema.json}\nnamespace: y", "id")}
	var alone []string
	for _, source := range trees {
		alone = append(alone, asJSON(build(t, source.fs(), "")))
	}
	if alone[0] == alone[2] || alone[2] == "" {
		t.Fatalf("the schema has no effect: %s", alone[2])
	}
	check := func(i int) {
		result, err := kustomize.Build(t.Context(), trees[i].fs(), kustomize.Options{})
		if got := asJSON(result); err != nil || got != alone[i] {
			t.Errorf("tree %d: %v, got:\n%s\nalone:\n%s", i, err, got, alone[i])
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2 {
		for _, i := range random.Perm(len(trees)) {
			check(i)
		}
		var builds sync.WaitGroup
		for _, i := range random.Perm(len(trees)) {
			builds.Go(func() { check(i) })
		}
		builds.Wait()
	}
}

func TestSecretNames(t *testing.T) {
	result := build(t, files{
		"kustomization.yaml": "resources: [s.yaml]\nsecretGenerator:\n- {name: db, literals: [a=b]}\n" +
			"- {name: fixed-name, literals: [a=b], options: {disableNameSuffixHash: true}}",
		"s.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: looks-5t8g2h6k4m}}",
	}.fs(), "namePrefix: x-")
	equal(t, fmt.Sprint(result.SecretNames), "map["+result.Objects[1].GetName()+":x-db]")
}

// An anchor on a scalar is left to kustomize, which must not hide one that holds itself.
func TestScalarAnchors(t *testing.T) {
	result := build(t, files{
		"a.yaml": cm("a") + "data:\n  b: &v text\n  c: *v\n",
		"b.yaml": cm("b") + "list:\n- &k key: *k\n",
		"c.yaml": cm("c") + "data:\n  b: &v text\n  c: &loop\n    d: *loop\n",
	}.fs(), "")
	equal(t, names(result), "a b")
	equal(t, result.Objects[0].GetDataMap()["c"], "text")
}
