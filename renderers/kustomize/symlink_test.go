package kustomize

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
)

func TestPathOutOfLinkedFolder(t *testing.T) {
	const object = "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}}"
	for target, refused := range map[string]bool{"deep/app": true, "app": false} {
		source := sourceOf(map[string]string{
			"kustomization.yaml":           "resources: [link]",
			target + "/kustomization.yaml": "resources: [../common.yaml]",
			"common.yaml":                  fmt.Sprintf(object, "shallow"),
			"deep/common.yaml":             fmt.Sprintf(object, "deep"),
		})
		source["link"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(target)}
		result, err := Build(t.Context(), source, Options{})
		if err != nil {
			t.Fatal(err)
		}
		if strings.Contains(fmt.Sprint(result.Problems), "symbolic link") != refused ||
			strings.Contains(printed(result.Objects), "shallow") == refused {
			t.Errorf("a link to %s gave %v and:\n%s", target, result.Problems, printed(result.Objects))
		}
	}
}
