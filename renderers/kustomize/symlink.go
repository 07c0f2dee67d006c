package kustomize

import (
	"io/fs"
	"path"
	"strings"
)

// maxLinks is how many symbolic links one path may pass through, as on Linux.
const maxLinks = 40

// leavesLink reports whether ref climbs out of a symbolic link in dir, and so
// names two things: kustomize climbs from the link's target, and a tree from the link.
func leavesLink(source fs.FS, dir, ref string) bool {
	if !strings.HasPrefix(path.Clean(ref)+"/", "../") {
		return false
	}
	target := withoutLinks(source, dir)
	return target != dir && withoutLinks(source, path.Join(target, ref)) != withoutLinks(source, path.Join(dir, ref))
}

// withoutLinks replaces the symbolic links in name with their targets. It leaves
// alone what cannot be read, which is reported when it is opened.
func withoutLinks(source fs.FS, name string) string {
	resolved, rest := ".", strings.Split(name, "/")
	for links := 0; len(rest) > 0; {
		next := path.Join(resolved, rest[0])
		rest = rest[1:]
		if target, err := fs.ReadLink(source, next); err == nil && links < maxLinks {
			rest = append(strings.Split(target, "/"), rest...)
			links++
		} else {
			resolved = next
		}
	}
	return resolved
}
