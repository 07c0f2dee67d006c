package kustomize

import (
	"encoding/json"
	"errors"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// aliasMark and a number, after a name, make a second name for a file or folder.
// With it, a layer that is included twice can list different units each time.
const aliasMark = "(part)"

var aliases = regexp.MustCompile(regexp.QuoteMeta(aliasMark) + `\d+`)

func withoutAliases(text string) string {
	if !strings.Contains(text, aliasMark) {
		return text
	}
	return aliases.ReplaceAllString(text, "")
}

// view is the tree with only some of a plan's units in its kustomizations.
type view struct {
	mounted
	// mu guards the tree, which views share.
	mu *sync.Mutex
	// verbatim keeps plain layers, so that an error reads as that of the whole
	// build. Each costs kustomize more than ten objects do.
	verbatim bool
	root     string
	files    map[string][]byte
	folders  map[*frame]*folder
	aliases  int
}

type folder struct {
	dir  string
	spec types.Kustomization
}

func (p *plan) newView(units []unit, verbatim bool) (*view, error) {
	v := &view{mounted: mounted{p.tree}, mu: &p.reading, verbatim: verbatim, files: map[string][]byte{}, folders: map[*frame]*folder{}}
	for _, u := range units {
		in, via := v.enter(u.in)
		switch {
		case u.configMap != nil:
			in.spec.ConfigMapGenerator = append(in.spec.ConfigMapGenerator, *u.configMap)
		case u.secret != nil:
			in.spec.SecretGenerator = append(in.spec.SecretGenerator, *u.secret)
		case u.piece != nil:
			v.files[in.add(via, u.link.value+v.alias())] = u.piece
		default:
			in.add(via, u.link.value)
		}
	}
	for f, in := range v.folders {
		content, err := json.Marshal(in.spec)
		if err != nil {
			return nil, err
		}
		v.files[path.Join(in.dir, path.Base(f.layer.path()))] = content
	}
	return v, nil
}

func (v *view) alias() string {
	v.aliases++
	return aliasMark + strconv.Itoa(v.aliases)
}

// enter returns the folder that lists the units of f, and the path from it to f.
func (v *view) enter(f *frame) (in *folder, via string) {
	if f.plain && f.parent != nil && !v.verbatim {
		in, via = v.enter(f.parent)
		return in, path.Join(via, f.path)
	}
	if in = v.folders[f]; in != nil {
		return in, ""
	}
	in = &folder{spec: f.spec}
	in.spec.Resources, in.spec.ConfigMapGenerator, in.spec.SecretGenerator = nil, nil, nil
	in.spec.SortOptions = nil // a plan has none that changes the order
	if f.parent == nil {
		in.dir = mountedPath(f.layer.dir) + v.alias()
		v.root = in.dir
	} else {
		parent, via := v.enter(f.parent)
		in.dir = parent.add(via, "./"+path.Clean(f.path)+v.alias())
	}
	v.folders[f] = in
	return in, ""
}

// add lists a resource, and returns its absolute path.
func (f *folder) add(via, resource string) string {
	if via != "" {
		resource = "./" + path.Join(via, resource)
	}
	f.spec.Resources = append(f.spec.Resources, resource)
	return path.Join(f.dir, resource)
}

func (v *view) build() ([]*yaml.RNode, error) {
	objects, err := runKustomize(v, v.root, false)
	if err != nil {
		return nil, errors.New(withoutAliases(err.Error()))
	}
	return objects, nil
}

func (v *view) ReadFile(abs string) ([]byte, error) {
	if content, ok := v.files[filepath.ToSlash(abs)]; ok {
		return content, nil
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.mounted.ReadFile(withoutAliases(abs))
}

func (v *view) CleanedAbs(abs string) (filesys.ConfirmedDir, string, error) {
	abs = path.Clean(filepath.ToSlash(abs))
	v.mu.Lock()
	defer v.mu.Unlock()
	_, file, err := v.mounted.CleanedAbs(withoutAliases(abs))
	if err != nil || file == "" {
		return filesys.ConfirmedDir(abs), "", err
	}
	return filesys.ConfirmedDir(path.Dir(abs)), path.Base(abs), nil
}
