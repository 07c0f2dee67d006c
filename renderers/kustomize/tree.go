package kustomize

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/bindery-dev/bindery/config/api"
)

// mount is where kustomize sees the source. At "/" a path that leaves the root
// would be clamped back into it.
const mount = "/(source)"

// tree reads each file of a source once, and lets a build replace files in memory.
type tree struct {
	ctx     context.Context
	source  fs.FS
	overlay map[string][]byte
	// steps holds the folders that exist only in the overlay.
	steps map[string]bool
	stats map[string]stat
	// failure is the first error that is no fault of the input. It is kept here
	// because kustomize drops or flattens the errors that it is given.
	failure error
}

type stat struct {
	isDir bool
	err   error
}

func newTree(ctx context.Context, source fs.FS) *tree {
	return &tree{ctx: ctx, source: source, overlay: map[string][]byte{}, steps: map[string]bool{}, stats: map[string]stat{}}
}

func (t *tree) err() error {
	return cmp.Or(t.ctx.Err(), t.failure)
}

// note records err if it is a failure, and returns it.
func (t *tree) note(err error) error {
	if err != nil && t.failure == nil && !isMissing(err) && !errors.As(err, new(api.Problems)) {
		t.failure = err
	}
	return err
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrInvalid) ||
		errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG) || errors.Is(err, syscall.EINVAL)
}

func (t *tree) isDir(name string) (bool, error) {
	if err := t.err(); err != nil {
		return false, err
	}
	if _, ok := t.overlay[name]; ok {
		return false, nil
	}
	if name == probeDir || t.steps[name] {
		return true, nil
	}
	found, ok := t.stats[name]
	if !ok {
		info, err := fs.Stat(t.source, name)
		found = stat{err == nil && info.IsDir(), t.note(err)}
		t.stats[name] = found
	}
	return found.isDir, found.err
}

func (t *tree) read(name string) ([]byte, error) {
	isDir, err := t.isDir(name)
	if err != nil {
		return nil, err
	}
	if isDir {
		return nil, errors.New("is a folder")
	}
	if content, ok := t.overlay[name]; ok {
		return content, nil
	}
	content, err := fs.ReadFile(t.source, name)
	if err != nil {
		return nil, t.note(err)
	}
	t.overlay[name] = content
	return content, nil
}

// mounted is a tree as kustomize sees it. A build only resolves paths and reads
// files, so the other methods refuse.
type mounted struct{ tree *tree }

func mountedPath(name string) string { return path.Join(mount, name) }

func unmount(abs string) (string, error) {
	name, ok := strings.CutPrefix(path.Clean(filepath.ToSlash(abs))+"/", mount+"/")
	if !ok {
		return "", errors.New("the path leaves the source root")
	}
	return path.Clean(name), nil
}

func (m mounted) ReadFile(abs string) ([]byte, error) {
	name, err := unmount(abs)
	if err != nil {
		return nil, err
	}
	return m.tree.read(name)
}

func (m mounted) CleanedAbs(abs string) (filesys.ConfirmedDir, string, error) {
	name, err := unmount(abs)
	if err != nil {
		return "", "", err
	}
	isDir, err := m.tree.isDir(name)
	if err != nil {
		return "", "", err
	}
	if isDir {
		return filesys.ConfirmedDir(mountedPath(name)), "", nil
	}
	return filesys.ConfirmedDir(mountedPath(path.Dir(name))), path.Base(name), nil
}

func (m mounted) Exists(abs string) bool {
	_, _, err := m.CleanedAbs(abs)
	return err == nil
}

func (m mounted) IsDir(abs string) bool {
	_, file, err := m.CleanedAbs(abs)
	return err == nil && file == ""
}

func (mounted) Create(string) (filesys.File, error)  { return nil, errors.ErrUnsupported }
func (mounted) Open(string) (filesys.File, error)    { return nil, errors.ErrUnsupported }
func (mounted) Mkdir(string) error                   { return errors.ErrUnsupported }
func (mounted) MkdirAll(string) error                { return errors.ErrUnsupported }
func (mounted) RemoveAll(string) error               { return errors.ErrUnsupported }
func (mounted) WriteFile(string, []byte) error       { return errors.ErrUnsupported }
func (mounted) ReadDir(string) ([]string, error)     { return nil, errors.ErrUnsupported }
func (mounted) Glob(string) ([]string, error)        { return nil, errors.ErrUnsupported }
func (mounted) Walk(string, filepath.WalkFunc) error { return errors.ErrUnsupported }
