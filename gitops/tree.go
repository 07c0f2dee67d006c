package gitops

import (
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/bindery-dev/bindery/config/api"
)

// Change writes or deletes one regular file. A file that is rewritten keeps its
// mode, and deleting a file that is absent does nothing.
type Change struct {
	// Path is separated by slashes and relative to the repository's root.
	Path    string
	Content []byte
	Delete  bool
}

// edit is the changes at and below one name.
type edit struct {
	change *Change
	below  map[string]*edit
}

func (e *edit) at(path string) *edit {
	for name := range strings.SplitSeq(path, "/") {
		if e.below == nil {
			e.below = map[string]*edit{}
		}
		if e.below[name] == nil {
			e.below[name] = &edit{}
		}
		e = e.below[name]
	}
	return e
}

// treeBuilder applies changes to a snapshot, visiting only the folders on
// their paths.
type treeBuilder struct {
	base *Snapshot
	// added holds the objects that base lacks.
	added    []rawObject
	isAdded  map[plumbing.Hash]bool
	problems api.Problems
}

// build returns the new root tree.
func (b *treeBuilder) build(changes []Change) (plumbing.Hash, error) {
	var root edit
	for i, c := range changes {
		if fault := pathFault(c.Path); fault != "" {
			b.refuse(c.Path, fault)
		} else if e := root.at(c.Path); e.change != nil {
			b.refuse(c.Path, "the commit changes this file twice")
		} else {
			e.change = &changes[i]
		}
	}
	entries, err := b.folder("", b.base.trees[b.base.root], &root)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	if len(b.problems) > 0 {
		return plumbing.ZeroHash, b.problems
	}
	if slices.Equal(entries, b.base.trees[b.base.root]) {
		return b.base.root, nil
	}
	return b.addTree(entries)
}

// folder returns the entries of a folder after its edits, sorted by name.
func (b *treeBuilder) folder(prefix string, old []object.TreeEntry, edits *edit) ([]object.TreeEntry, error) {
	entries := slices.DeleteFunc(slices.Clone(old), func(e object.TreeEntry) bool { return edits.below[e.Name] != nil })
	for _, name := range slices.Sorted(maps.Keys(edits.below)) {
		entry := object.TreeEntry{Name: name}
		if i, found := slices.BinarySearchFunc(old, name, compareName); found {
			entry = old[i]
		}
		entry, err := b.entry(prefix+name, entry, edits.below[name])
		if err != nil {
			return nil, err
		}
		if entry.Mode != filemode.Empty {
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b object.TreeEntry) int { return compareName(a, b.Name) })
	return entries, nil
}

// entry returns what stands at path after the edit. An empty mode is nothing.
func (b *treeBuilder) entry(path string, entry object.TreeEntry, e *edit) (_ object.TreeEntry, err error) {
	absent := object.TreeEntry{Name: entry.Name}
	deletes := e.change != nil && e.change.Delete
	switch {
	case entry.Mode == filemode.Symlink:
		b.refuse(path, "is a symbolic link, and nothing is changed at or through one")
		return entry, nil
	case entry.Mode == filemode.Submodule:
		b.refuse(path, "is a submodule; commit to its own repository")
		return entry, nil
	case deletes && entry.Mode == filemode.Dir:
		b.refuse(path, "is a folder; delete its files one by one")
	case deletes:
		entry = absent
	}
	if e.below != nil {
		old := b.base.children(entry)
		entries, err := b.folder(path+"/", old, e)
		switch {
		case err != nil:
			return entry, err
		case slices.Equal(entries, old):
		case len(entries) == 0:
			entry = absent
		case entry.Mode.IsFile():
			b.refuse(path, "is a file where a folder is needed")
		default:
			entry.Mode = filemode.Dir
			if entry.Hash, err = b.addTree(entries); err != nil {
				return entry, err
			}
		}
	}
	if e.change == nil || deletes {
		return entry, nil
	}
	switch entry.Mode {
	case filemode.Dir:
		b.refuse(path, "is a folder where a file is needed")
	case filemode.Empty:
		entry.Mode = filemode.Regular
	}
	entry.Hash = b.add(plumbing.BlobObject, e.change.Content)
	return entry, nil
}

func (b *treeBuilder) addTree(entries []object.TreeEntry) (plumbing.Hash, error) {
	tree := object.Tree{Entries: slices.Clone(entries)}
	sort.Sort(object.TreeEntrySorter(tree.Entries))
	return b.addEncoded(&tree)
}

func (b *treeBuilder) addEncoded(o object.Object) (plumbing.Hash, error) {
	encoded := &plumbing.MemoryObject{}
	if err := o.Encode(encoded); err != nil {
		return plumbing.ZeroHash, err
	}
	content, err := contentOf(encoded)
	return b.add(o.Type(), content), err
}

func (b *treeBuilder) add(kind plumbing.ObjectType, content []byte) plumbing.Hash {
	hash := plumbing.ComputeHash(kind, content)
	if !b.base.has(hash) && !b.isAdded[hash] {
		b.added, b.isAdded[hash] = append(b.added, rawObject{kind, content}), true
	}
	return hash
}

func (b *treeBuilder) refuse(path, message string) {
	b.problems = append(b.problems, fileProblem(path, message))
}
