package kustomize

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
)

// partSize is the number of documents in a part. Near it, what kustomize spends
// on setting up a build equals what it spends on comparing objects in pairs.
const partSize = 48

// wholeParts is how many parts a layer that transforms must exceed to be divided.
// Below it, mending the references between its parts would cost more than it saves.
const wholeParts = 2

// plan is a build laid out as a row of units, in the order of their objects.
type plan struct {
	*builder
	units []unit
	// parts are consecutive runs of units.
	parts [][]unit
	// transforms says that some layer does more than list resources.
	transforms bool
	// obscure says that the built objects may not tell all that they have been,
	// or that some may be missing from the result as local configuration.
	obscure bool
	// reading guards the tree while parts are built.
	reading sync.Mutex
}

// frame is one inclusion of a layer whose units may go to different parts.
type frame struct {
	parent *frame
	// path leads to the layer from its parent.
	path  string
	layer *layer
	spec  types.Kustomization
	// plain says that the layer only lists resources, and bare that all above it do too.
	plain, bare bool
	// start is the index of its first unit.
	start int
}

// unit is what is never divided: a file or a piece of one, a folder, or a generator.
type unit struct {
	in   *frame
	link link
	// piece is the text, if the unit is less than the file.
	piece     []byte
	configMap *types.ConfigMapArgs
	secret    *types.SecretArgs
	size      int
	part      int
}

// newPlan divides the build of top, or returns nil if it has to stay whole.
func (b *builder) newPlan(top *layer) *plan {
	p := &plan{builder: b}
	sizes := map[*layer]int{}
	if b.partSize == 0 || !p.survey(top, nil, sizes) || !b.divisible(top) || top.spec.Kind == types.ComponentKind ||
		len(top.spec.BuildMetadata) > 0 || // the annotations would name the parts
		top.spec.SortOptions != nil && *top.spec.SortOptions != (types.SortOptions{Order: types.FIFOSortOrder}) {
		return nil
	}
	if p.transforms && sizes[top] <= wholeParts*b.partSize || p.open(&frame{layer: top}, sizes) != nil {
		return nil
	}
	start, size := 0, 0
	for i := range p.units {
		p.units[i].part = len(p.parts)
		size += p.units[i].size
		if i+1 == len(p.units) || size+p.units[i+1].size > b.partSize {
			p.parts = append(p.parts, p.units[start:i+1])
			start, size = i+1, 0
		}
	}
	return p
}

// survey estimates the number of objects in l and in each layer below it. It
// reports false for whatever acts on the whole build from any depth.
func (p *plan) survey(l *layer, above []string, sizes map[*layer]int) bool {
	k := &l.spec
	if len(k.Vars)+len(k.Configurations)+len(k.Crds)+len(k.OpenAPI) > 0 || //nolint:staticcheck // kustomize still reads vars
		// kustomize takes this for a cycle, and would not see it in a part.
		slices.ContainsFunc(above, func(dir string) bool { return strings.HasPrefix(dir+"/", l.dir+"/") }) ||
		!p.surveyFile(l.path()) {
		return false
	}
	p.transforms = p.transforms || !isPlain(l)
	p.obscure = p.obscure || len(k.Replacements)+len(k.Generators)+len(k.Transformers) > 0 || !p.keepsIdentities(l)
	size := len(k.ConfigMapGenerator) + len(k.SecretGenerator)
	for _, link := range l.links {
		switch {
		case link.inline:
		case link.sub != nil:
			if !p.survey(link.sub, append(above, l.dir), sizes) {
				return false
			}
			size += sizes[link.sub]
		case !p.surveyFile(link.name):
			return false
		case link.role == resourceRole:
			size += countDocuments(p.tree.overlay[link.name])
		}
	}
	sizes[l] = max(size, 1)
	return true
}

func (p *plan) surveyFile(name string) bool {
	content := p.tree.overlay[name]
	p.obscure = p.obscure || bytes.Contains(content, []byte(path.Base(konfig.IgnoredByKustomizeAnnotation)))
	// kustomize keeps its own records in these annotations, and trusts an input's.
	return !bytes.Contains(content, []byte(konfig.ConfigAnnoDomain)) && !strings.Contains(name, aliasMark)
}

func countDocuments(content []byte) int { return bytes.Count(content, []byte("\n---")) + 1 }

// open adds the units of a divisible layer.
func (p *plan) open(f *frame, sizes map[*layer]int) (err error) {
	f.start, f.plain = len(p.units), isPlain(f.layer)
	f.bare = f.plain && (f.parent == nil || f.parent.bare)
	if !f.plain {
		if f.spec, err = p.withoutDeprecated(f.layer); err != nil {
			return err
		}
	}
	for _, k := range f.layer.links {
		switch {
		case k.role != resourceRole:
		case k.sub == nil:
			p.addFile(f, k)
		// A plain layer is opened however small, since a part then does without it.
		case (sizes[k.sub] > wholeParts*p.partSize || isPlain(k.sub)) && p.divisible(k.sub):
			if err := p.open(&frame{parent: f, path: k.value, layer: k.sub}, sizes); err != nil {
				return err
			}
		default:
			p.units = append(p.units, unit{in: f, link: k, size: sizes[k.sub]})
		}
	}
	for i := range f.spec.ConfigMapGenerator {
		p.units = append(p.units, unit{in: f, configMap: &f.spec.ConfigMapGenerator[i], size: 1})
	}
	for i := range f.spec.SecretGenerator {
		p.units = append(p.units, unit{in: f, secret: &f.spec.SecretGenerator[i], size: 1})
	}
	if len(p.units) == f.start {
		return errEntangled // no part would run the layer, which may yet fail
	}
	return nil
}

// separator is where kustomize cuts a file, before it parses each document alone.
var separator = regexp.MustCompile(`\n---.*\n`)

// addFile adds a file, in pieces if it is long. One with a List stays whole:
// kustomize moves the items to the end of the file.
func (p *plan) addFile(f *frame, k link) {
	content := p.tree.overlay[k.name]
	size := countDocuments(content)
	if size <= p.partSize || bytes.Contains(content, []byte("List")) && bytes.Contains(content, []byte("items")) {
		p.units = append(p.units, unit{in: f, link: k, size: size})
		return
	}
	start, size := 0, 0
	for _, at := range separator.FindAllIndex(content, -1) {
		if size++; size >= p.partSize && string(bytes.TrimSpace(content[at[0]:at[1]])) == "---" {
			p.units = append(p.units, unit{in: f, link: k, piece: content[start : at[0]+1], size: size})
			start, size = at[1], 0
		}
	}
	p.units = append(p.units, unit{in: f, link: k, piece: content[start:], size: size + 1})
}
