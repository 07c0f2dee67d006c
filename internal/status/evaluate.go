package status

import (
	"context"
	"errors"
	"io"
)

// Evaluate judges entities.
func (e Evaluator) Evaluate(ctx context.Context, entities []Entity, previous []Status) ([]Status, error) {
	return nil, errors.ErrUnsupported
}

// EvaluateDir judges every entity that the CUE in dir defines.
func (e Evaluator) EvaluateDir(ctx context.Context, dir string, objects Objects, previous []Status) ([]Status, error) {
	return nil, errors.ErrUnsupported
}

// CheckProbe checks the syntax of an inline probe.
func CheckProbe(source string) error { return errors.ErrUnsupported }

// Serve is the worker.
func Serve(in io.Reader, out io.Writer) error { return errors.ErrUnsupported }

// WriteDefinitions writes the definitions out.
func WriteDefinitions(dir string) ([]string, error) { return nil, errors.ErrUnsupported }
