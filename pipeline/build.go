package pipeline

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/bindery-dev/bindery/config/api"
	"github.com/bindery-dev/bindery/gitops"
	"github.com/bindery-dev/bindery/internal/locate"
	"github.com/bindery-dev/bindery/internal/manifest"
	"github.com/bindery-dev/bindery/internal/sops"
	"github.com/bindery-dev/bindery/renderers/kustomize"
)

// built is a source after kustomize.
type built struct {
	source  *source
	plain   *sops.FS
	objects []*yaml.RNode
	secrets secretSet
	files   []string
	// faults holds the problems of the build, which later ones may only echo.
	faults api.Problems
	// problemCount is how many of the run's problems were known at this point.
	problemCount int
}

func (r *runner) fetchAndBuild(ctx context.Context) (*built, error) {
	src, err := r.fetch(ctx)
	if err != nil {
		return nil, err
	}
	tree := &built{source: src}
	err = r.stage("build", func(s *Stage) error {
		keys, err := r.keys(ctx)
		if err != nil {
			return err
		}
		tree.plain = sops.NewFS(src.files, keys)
		r.guard = tree.plain.Guard()
		r.guard.Clear(string(manifest.Encode(r.pipeline)))
		err = r.build(ctx, tree)
		s.Seconds = -r.recordDecryption(tree.plain).Seconds
		s.count(len(tree.objects), "objects")
		s.count(len(tree.files), "files")
		return err
	})
	tree.problemCount = len(r.problems)
	return tree, err
}

func (r *runner) build(ctx context.Context, tree *built) error {
	opts := kustomize.Options{
		Build: r.pipeline.Spec.Build.Build,
		Skip:  func(_ string, content []byte) bool { return gitops.OwnerOf(content) == r.owner },
	}
	var err error
	if opts.Variables, err = r.variables(ctx, tree, opts); err != nil {
		return err
	}
	secret := map[string]bool{}
	for name, value := range opts.Variables {
		_, inline := opts.PostBuild.Substitute[name]
		secret[name] = !inline && r.guard.Holds(value)
	}
	opts.Derived = func(variable, text string) {
		if secret[variable] {
			r.guard.Secret(text)
		}
	}
	result, err := kustomize.Build(ctx, tree.plain, opts)
	if err = cmp.Or(err, tree.plain.Err()); err != nil {
		return err
	}
	tree.objects, tree.files, tree.secrets = result.Objects, result.Files, secretSet{}
	for _, object := range tree.objects {
		if manifest.IsCore(object, "Secret") {
			tree.secrets = append(tree.secrets, object)
		}
	}
	tree.faults = tree.located(slices.Concat(tree.plain.Problems(), result.Problems, tree.plain.Leftovers(tree.objects)))
	for _, p := range tree.faults {
		if p.File == "" && p.Object == (api.Ref{}) && strings.HasPrefix(p.Field, "build.") {
			p.Object, p.Field = r.ref, "spec."+p.Field
		}
		r.problems = append(r.problems, r.redacted(p))
	}
	if len(tree.objects) == 0 && r.problems.Err() != nil {
		return errInput
	}
	if r.report.Revision = tree.source.revision; r.report.Revision == "" {
		r.report.Revision, err = digest(tree.source.files, tree.files)
	}
	return err
}

// located gives problems in the source their file and line.
func (b *built) located(problems api.Problems) api.Problems {
	locate.Fill(problems, b.source.files, b.plain, b.files)
	for i, p := range problems {
		if p.File != "" {
			problems[i].File = filepath.Join(b.source.folder, p.File)
		}
	}
	return problems
}
