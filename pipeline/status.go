package pipeline

import (
	"context"

	"github.com/bindery-dev/bindery/config/api"
	"github.com/bindery-dev/bindery/config/api/bindery"
)

// Committed returns the Bindings that the outputs hold and the platform objects
// that they use, as release.Render takes them. It needs neither the source nor
// a key, and writes nothing.
func Committed(ctx context.Context, p *bindery.Pipeline, opts Options) ([]api.Object, *Report, error) {
	opts.DryRun = true // so that no signing key is asked for
	r := newRunner(p, opts)
	defer r.close()
	r.needOutputs()
	var objects []api.Object
	err := r.checkDocument()
	if err == nil {
		var s *stored
		if s, err = r.load(ctx, nil); err == nil {
			objects = s.committed()
		}
	}
	report, err := r.finish(err)
	if err != nil {
		return nil, report, err
	}
	return objects, report, nil
}

func (s *stored) committed() []api.Object {
	objects := s.platformObjects()
	for _, b := range s.bindings {
		objects = append(objects, b.Object())
	}
	return objects
}
