package kustomize_test

import "testing"

func TestLinesThatEndInCarriageReturns(t *testing.T) {
	const content = "# two objects\rapiVersion: v1\rkind: ConfigMap\rmetadata: {name: a}\r---\rapiVersion: v1\rkind: ConfigMap\rmetadata: {name: b}\r"
	equal(t, names(build(t, files{"a.yaml": content}.fs(), "")), "a b")
}
