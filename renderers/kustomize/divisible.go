package kustomize

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// isPlain reports whether l is a valid kustomization that only lists resources.
//
//nolint:staticcheck // kustomize still reads bases
func isPlain(l *layer) bool {
	k := l.spec
	valid := len(k.Resources)+len(k.Bases) > 0 && k.Kind != types.ComponentKind && len(k.EnforceFields()) == 0
	k.TypeMeta, k.MetaData, k.Resources, k.Bases = types.TypeMeta{}, nil, nil, nil
	return valid && isBlank(&k)
}

// isBlank reports whether k has no field set, of those known here or any that kustomize may add.
func isBlank(k *types.Kustomization) bool {
	fields := reflect.ValueOf(k).Elem()
	for i := range fields.NumField() {
		if field := fields.Field(i); !field.IsZero() && (field.Kind() != reflect.Slice || field.Len() > 0) {
			return false
		}
	}
	return true
}

// divisible reports whether l does the same to an object whichever others it is
// given, and gives equal IDs to objects that come with equal IDs. The second
// keeps a duplicate in sight until the parts are joined.
//
//nolint:staticcheck // kustomize still reads the deprecated fields
func (b *builder) divisible(l *layer) bool {
	k := l.spec
	if !b.keepsIdentities(l) ||
		// A patch without a target fails in a part that lacks its object.
		slices.ContainsFunc(k.Patches, func(p types.Patch) bool { return p.Target == nil }) ||
		slices.ContainsFunc(k.ConfigMapGenerator, func(g types.ConfigMapArgs) bool { return needsBase(g.GeneratorArgs) }) ||
		slices.ContainsFunc(k.SecretGenerator, func(g types.SecretArgs) bool { return needsBase(g.GeneratorArgs) }) {
		return false
	}
	for _, link := range l.links {
		if link.role == componentRole && !b.divisible(link.sub) || link.sub != nil && oddDots.MatchString(link.value) {
			return false
		}
	}
	// Every part runs every component, so a component may add no object.
	if k.Kind != types.ComponentKind {
		k.Resources, k.Bases, k.ConfigMapGenerator, k.SecretGenerator = nil, nil, nil, nil
	}
	k.TypeMeta, k.MetaData, k.GeneratorOptions, k.Components = types.TypeMeta{}, nil, nil, nil
	k.Namespace, k.NamePrefix, k.NameSuffix = "", "", ""
	k.Labels, k.CommonLabels, k.CommonAnnotations, k.Images, k.ImageTags = nil, nil, nil, nil, nil
	k.Patches, k.PatchesJson6902 = nil, nil
	k.BuildMetadata, k.SortOptions = nil, nil // only those of the top count
	return isBlank(&k)
}

// oddDots matches the names of folders that kustomize refuses, which a part might not pass on.
var oddDots = regexp.MustCompile(`[^/]\.\.|\.\.[^/]`)

func needsBase(g types.GeneratorArgs) bool {
	behavior := types.NewGenerationBehavior(g.Behavior)
	return behavior == types.BehaviorMerge || behavior == types.BehaviorReplace
}

// keepsIdentities reports whether no patch of l can rename, move or delete an object.
func (b *builder) keepsIdentities(l *layer) bool {
	if slices.ContainsFunc(l.spec.Patches, func(p types.Patch) bool { return p.Options != nil && *p.Options != types.PatchArgs{} }) {
		return false
	}
	for _, k := range l.links {
		if k.role != patchRole {
			continue
		}
		text := k.value
		if !k.inline {
			text = string(b.tree.overlay[k.name])
		}
		documents, faults := parseDocuments("", text)
		if len(faults) > 0 || slices.ContainsFunc(documents, func(d document) bool { return changesIdentity(d.node) }) {
			return false
		}
	}
	return true
}

func changesIdentity(patch *yaml.Node) bool {
	if patch.Kind != yaml.SequenceNode {
		// kustomize restores the kind, name and namespace after a strategic merge.
		return lookup(patch, "$patch") != nil || lookup(patch, "items") != nil
	}
	return slices.ContainsFunc(patch.Content, func(operation *yaml.Node) bool {
		return isIdentity(scalar(operation, "path")) || scalar(operation, "op") == "move" && isIdentity(scalar(operation, "from"))
	})
}

func isIdentity(pointer string) bool {
	_, field, _ := strings.Cut(pointer, "/")
	return slices.Contains([]string{"", "apiVersion", "kind", "metadata", "metadata/name", "metadata/namespace"}, field)
}
