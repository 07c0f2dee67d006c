package follow

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/bindery-dev/bindery/config/api"
	"github.com/bindery-dev/bindery/internal/catalog"
	"github.com/bindery-dev/bindery/internal/locate"
	"github.com/bindery-dev/bindery/internal/manifest"
)

// maxUnreadSize is the size past which a file that no build reads is not looked into.
const maxUnreadSize = 8 << 20

// noteUnread wraps the Skip of a scan, to warn of Bindery's objects in the files
// that Flux passes over for their names. It looks at them as they are stored,
// since a file that is not built must need no key.
func (b *build) noteUnread(files fs.FS, skip func(string, []byte) bool) func(string, []byte) bool {
	return func(name string, content []byte) bool {
		if skip != nil && skip(name, content) {
			return true
		}
		if ext := path.Ext(name); ext != ".yaml" && ext != ".yml" && holdsOurs(files, name) {
			b.unread = append(b.unread, api.Problem{File: name, Warning: true, Message: "this file holds objects for Bindery and is not read, as in Flux; " +
				"end its name in .yaml or .yml, list it in a kustomization, or name it in .sourceignore"})
		}
		return false
	}
}

func holdsOurs(files fs.FS, name string) bool {
	if info, err := fs.Stat(files, name); err != nil || !info.Mode().IsRegular() || info.Size() > maxUnreadSize {
		return false
	}
	content, _ := fs.ReadFile(files, name) // the build does not need it
	if text := bytes.ToLower(locate.UTF8(content)); !bytes.Contains(text, []byte("choreo")) && !bytes.Contains(text, []byte("bindery.dev")) {
		return false
	}
	objects, err := manifest.Objects(name, content)
	if err != nil { // a manual that shows a Claim, or a Claim with a fault
		return slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(path.Ext(name))) && bytes.Contains(content, []byte("apiVersion"))
	}
	decoder := catalog.NewDecoder()
	return slices.ContainsFunc(objects, func(node *yaml.RNode) bool {
		if node.YNode().Kind != yaml.MappingNode {
			return false
		}
		object, problems := decoder.Decode(node)
		return object != nil || len(problems) > 0
	})
}
