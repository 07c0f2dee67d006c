package kustomize

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// record is an object as kustomize sees it when it starts to fix name references.
type record struct {
	part         int
	node         *yaml.Node
	id, unhashed objectID
	// former holds the IDs by which it can be named, the original first. Only
	// objects that were renamed, moved or patched have any.
	former []objectID
	// prefixes and suffixes list those that it was given, each after a comma.
	prefixes, suffixes string
}

func (r *record) original() objectID {
	if len(r.former) > 0 {
		return r.former[0]
	}
	return r.id
}

// tracer wraps a part to bring out what kustomize notes in annotations and
// removes at the end. A JSON patch adds the current ID to the notes, and this
// one then copies them. The annotations that follow keep local configuration in
// the result and, by hiding each object's kind, leave references as they are.
const tracer = `
resources: [%q]
patches:
- target: {}
  patch: '[{"op": "copy", "from": "/metadata/annotations", "path": "/(history)"}]'
transformers:
- |
  apiVersion: builtin
  kind: AnnotationsTransformer
  metadata: {name: tracer}
  fieldSpecs: [{path: metadata/annotations}]
  annotations:
    config.kubernetes.io/local-config: "false"
    internal.config.kubernetes.io/previousKinds: none
    internal.config.kubernetes.io/previousNames: none
    internal.config.kubernetes.io/previousNamespaces: none
`

// trace builds a part for the records of its objects.
func (p *plan) trace(part int) ([]*record, error) {
	v, err := p.newView(p.parts[part], false)
	if err != nil {
		return nil, err
	}
	wrapper := mountedPath(probeDir)
	v.files[path.Join(wrapper, konfig.DefaultKustomizationFileName())] = fmt.Appendf(nil, tracer, "../.."+v.root)
	v.root = wrapper
	objects, err := v.build()
	if err != nil {
		return nil, err
	}
	records := make([]*record, len(objects))
	for i, object := range objects {
		if records[i], err = newRecord(part, object); err != nil {
			return nil, err
		}
	}
	return records, nil
}

func newRecord(part int, object *yaml.RNode) (*record, error) {
	r := &record{part: part, node: object.YNode(), id: currentID(object)}
	note := func(key string) string { return scalar(r.node, "(history)", konfig.ConfigAnnoDomain+"/"+key) }
	notes := func(key string) []string { return strings.Split(note(key), ",") }
	kinds, names, namespaces := notes("previousKinds"), notes("previousNames"), notes("previousNamespaces")
	if len(kinds) != len(names) || len(namespaces) != len(names) {
		return nil, errors.New("a name holds a comma")
	}
	for i, name := range names {
		// kustomize goes by the original kind in some steps, and by the current in others.
		if kinds[i] != r.id.kind {
			return nil, errors.New("an object changed its kind")
		}
		// The patch may have respelled a reference to such a name, as 1.10 to 1.1.
		if isReferral(r.id) && (&yaml.Node{Kind: yaml.ScalarNode, Value: name}).ShortTag() != yaml.NodeTagString {
			return nil, errors.New("a name reads as a number")
		}
		r.unhashed = objectID{r.id.group, r.id.version, r.id.kind, namespaces[i], name}
		r.former = append(r.former, r.unhashed)
	}
	if r.unhashed == r.id {
		r.former = r.former[:len(r.former)-1] // only the tracer noted it
	}
	r.prefixes, r.suffixes = ","+note("prefixes"), ","+note("suffixes")
	return r, nil
}
