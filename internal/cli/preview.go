package cli

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bindery-dev/bindery/config/api/bindery"
	"github.com/bindery-dev/bindery/internal/manifest"
	"github.com/bindery-dev/bindery/pipeline"
)

const previewPipelineHelp = `

DIR needs no Pipeline. With one, its build and decryption settings apply: the
one given with -f, else DIR/bindery.yaml, else a ./bindery.yaml whose source
is DIR.`

// previewer is a command that prints objects from a folder.
type previewer struct {
	*console
	opts   *pipeline.Options
	format *choice
}

func newPreviewer(c *console, command *cobra.Command) *previewer {
	command.Args, command.ValidArgsFunction = oneFolder, completeFolder
	command.Long += previewPipelineHelp
	p := &previewer{c, addPipelineFlags(command), addFormatFlag(command, "yaml", "json")}
	addNoDecryptFlag(command, p.opts)
	p.opts.Progress = c.progress(false)
	return p
}

// pipelineFor finds the Pipeline that a run on dir would use, or makes a bare one.
func (p *previewer) pipelineFor(command *cobra.Command, dir string) (*bindery.Pipeline, error) {
	p.opts.SourceDir = dir
	if command.Flags().Changed("file") {
		return pipeline.ReadFile(p.opts.File)
	}
	if inside := filepath.Join(dir, defaultFile); exists(inside) {
		found, err := pipeline.ReadFile(inside)
		if p.opts.File = inside; err == nil && filepath.IsLocal(found.Spec.Source.Dir) {
			p.opts.SourceDir = filepath.Join(dir, found.Spec.Source.Dir)
		}
		return found, err
	}
	if found, err := pipeline.ReadFile(defaultFile); err == nil && sameFile(found.Spec.Source.Dir, dir) {
		return found, nil
	}
	p.opts.File = ""
	return &bindery.Pipeline{ObjectMeta: metav1.ObjectMeta{Name: "preview"}}, nil
}

func (p *previewer) print(documents []byte, report *pipeline.Report, err error) error {
	p.warnings(report)
	if err != nil {
		return err
	}
	if p.format.value == "yaml" {
		p.printf("%s", documents)
		return nil
	}
	items, err := manifest.Parse("", documents)
	if err != nil {
		return err
	}
	list := struct {
		metav1.TypeMeta `json:",inline"`
		Items           []any `json:"items"`
	}{metav1.TypeMeta{APIVersion: "v1", Kind: "List"}, []any{}}
	for _, item := range items {
		list.Items = append(list.Items, item)
	}
	p.json(list)
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func sameFile(a, b string) bool {
	x, errA := os.Stat(a)
	y, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(x, y)
}
