package pipeline

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/bindery-dev/bindery/config/api"
	"github.com/bindery-dev/bindery/internal/catalog"
	"github.com/bindery-dev/bindery/internal/layout"
	"github.com/bindery-dev/bindery/internal/manifest"
)

// resource is a built object that is committed as it is.
type resource struct {
	ref     api.Ref
	content []byte
}

// putResources adds the built objects that are neither Bindery's nor Secrets.
func (r *runner) putResources(w wanted, s *stored, tree *built) error {
	outputs := slices.DeleteFunc(slices.Clone(s.outputs), func(o *output) bool { return !o.Resources })
	if len(outputs) == 0 {
		return nil
	}
	var resources []resource
	var problems api.Problems
	for _, object := range tree.objects {
		ref := catalog.RefOfNode(object)
		if catalog.IsOurs(ref) || r.issues(object) || strings.EqualFold(ref.Kind, "Secret") && !strings.Contains(ref.Group, ".") {
			continue
		}
		for _, p := range r.guard.Check(object) {
			p.Object, r.leaking = ref, true
			problems = append(problems, p)
		}
		content, err := encodeNode(object)
		if err != nil {
			return err
		}
		resources = append(resources, resource{ref, content})
	}
	files, twins := fileResources(resources)
	r.add(tree.located(append(problems, twins...)))
	for _, o := range outputs {
		w.keep(o.folder, layout.Resources)
		for file, content := range files {
			w.putEncoded(o.folder, file, content)
		}
	}
	return nil
}

func encodeNode(object *yaml.RNode) ([]byte, error) {
	fields, err := object.Map()
	if err != nil {
		return nil, err
	}
	return manifest.Encode(&unstructured.Unstructured{Object: fields}), nil
}

// fileResources gives each object a file. Kinds of one name are told apart by
// their groups. Versions of one object, from several Kustomizations, are all kept.
func fileResources(resources []resource) (map[string][]byte, api.Problems) {
	slices.SortFunc(resources, func(a, b resource) int {
		return cmp.Or(cmp.Compare(a.ref.Group, b.ref.Group), bytes.Compare(a.content, b.content))
	})
	resources = slices.CompactFunc(resources, func(a, b resource) bool { return bytes.Equal(a.content, b.content) })
	files, versions := map[string][]byte{}, map[api.Ref]int{}
	var problems api.Problems
	for _, one := range resources {
		file := layout.Resource(one.ref, "")
		if versions[one.ref]++; versions[one.ref] > 1 {
			file = layout.Resource(one.ref, fmt.Sprintf("%s_%d", one.ref.Group, versions[one.ref]))
			problems.Warnf(one.ref, "", "is built more than once, with different content, so %s holds another version; Flux would apply each over the other", file)
		} else if files[file] != nil {
			file = layout.Resource(one.ref, one.ref.Group)
		}
		if files[file] != nil {
			problems.Errorf(one.ref, "metadata.name", "another object would get the file %s too; rename one", file)
		}
		files[file] = one.content
	}
	return files, problems
}
