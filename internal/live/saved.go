package live

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/bindery-dev/bindery/config/api"
	"github.com/bindery-dev/bindery/internal/manifest"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Saved holds objects that were read from files.
type Saved struct {
	objects []*unstructured.Unstructured
	loose   map[string]any
}

// ReadSaved reads YAML and JSON files, and those below folders. A file may hold
// several objects, and Lists of them. Every error is an api.Problems.
func ReadSaved(paths []string, stdin io.Reader) (*Saved, error) {
	s := &Saved{loose: map[string]any{}}
	var problems api.Problems
	note := func(file string, err error) {
		if more, ok := errors.AsType[api.Problems](err); ok {
			problems = append(problems, more...)
		} else if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			problems = append(problems, api.Problem{File: file, Message: pathErr.Err.Error()})
		} else if err != nil {
			problems = append(problems, api.Problem{File: file, Message: err.Error()})
		}
	}
	for _, path := range paths {
		files, err := filesAt(path)
		note(path, err)
		for _, file := range files {
			note(file, s.read(file, stdin))
		}
	}
	return s, problems.Err()
}

func filesAt(path string) (files []string, err error) {
	if info, err := os.Stat(path); path == Stdin || err != nil || !info.IsDir() {
		return []string{path}, nil
	}
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))):
			files = append(files, filepath.Join(path, name))
		}
		return err
	})
	return files, err
}

func (s *Saved) read(file string, stdin io.Reader) (err error) {
	var content []byte
	if file == Stdin {
		file = "stdin"
		content, err = io.ReadAll(stdin)
	} else {
		content, err = os.ReadFile(file)
	}
	if err != nil {
		return err
	}
	documents, err := decode(file, content)
	for _, document := range documents {
		if fields, _ := document.(map[string]any); fields["kind"] == nil {
			s.loose[strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))] = document
		} else if err := s.add(&unstructured.Unstructured{Object: fields}); err != nil {
			return err
		}
	}
	return err
}

// decode tries JSON first, which has escapes that YAML lacks.
func decode(file string, content []byte) ([]any, error) {
	var whole any
	if json.Unmarshal(content, &whole) == nil {
		return []any{whole}, nil
	}
	nodes, err := manifest.Parse(file, content)
	documents := make([]any, len(nodes))
	for i, node := range nodes {
		var value any
		if err := node.YNode().Decode(&value); err != nil {
			return nil, err
		}
		// The way through JSON gives the types that an API server's answer has.
		data, err := json.Marshal(value)
		if err != nil || json.Unmarshal(data, &documents[i]) != nil {
			return nil, api.Problems{{File: file, Line: node.YNode().Line, Message: "holds what JSON cannot, such as a key that is not a string; quote it"}}
		}
	}
	return documents, err
}

func (s *Saved) add(object *unstructured.Unstructured) error {
	itemKind, isList := strings.CutSuffix(object.GetKind(), "List")
	if items, ok := object.Object["items"]; ok && isList {
		list, _ := items.([]any)
		for _, item := range list {
			fields, _ := item.(map[string]any)
			// An API server leaves the kind out of the items.
			if fields != nil && fields["kind"] == nil {
				fields["apiVersion"], fields["kind"] = object.GetAPIVersion(), itemKind
			}
			if err := s.add(&unstructured.Unstructured{Object: fields}); err != nil {
				return err
			}
		}
		return nil
	}
	if object.GetKind() == "" || object.GetAPIVersion() == "" {
		return errors.New("holds an object without an apiVersion or a kind; save it with kubectl get -o yaml")
	}
	redact(object)
	s.objects = append(s.objects, object)
	return nil
}

// All returns the objects in the order read.
func (s *Saved) All() []*unstructured.Unstructured { return s.objects }

// List takes any version of the kind, since kubectl saves the cluster's favourite.
// Without an apiVersion it takes any group, and without a kind everything.
func (s *Saved) List(_ context.Context, apiVersion, kind, namespace string) ([]*unstructured.Unstructured, error) {
	want := schema.FromAPIVersionAndKind(apiVersion, kind).GroupKind()
	var objects []*unstructured.Unstructured
	for _, o := range s.objects {
		isKind := kind == "" || o.GetKind() == kind && (apiVersion == "" || o.GroupVersionKind().GroupKind() == want)
		if isKind && (namespace == "" || o.GetNamespace() == "" || o.GetNamespace() == namespace) {
			objects = append(objects, o)
		}
	}
	return objects, nil
}

// Loose returns the documents that have no kind, by file name without extension.
func (s *Saved) Loose() map[string]any { return s.loose }
