package dns

import (
	"context"
	"fmt"
	"time"
)

const servingTimeout = 5 * time.Minute

// Publication is records on their way from a provider to resolvers.
type Publication struct {
	resolver  resolver
	submitted time.Time
	changes   []Change
	vigils    []vigil
}

// Submit is Present for a caller that does its own waiting, with Arrived.
func (s Solvers) Submit(ctx context.Context, challenges []Challenge) (*Publication, error) {
	groups, err := s.group(challenges)
	if err != nil {
		return nil, err
	}
	p := &Publication{submitted: time.Now()}
	if p.resolver, err = newResolver(s.Resolver); err != nil {
		return nil, err
	}
	for i, records := range groups {
		if len(records) == 0 {
			continue
		}
		change, err := s.Choices[i].Solver.Submit(ctx, records)
		if err != nil {
			return nil, err
		}
		p.changes = append(p.changes, change)
		for _, record := range records {
			p.vigils = append(p.vigils, vigil{record: record, patience: propagationTimeout})
		}
	}
	return p, nil
}

// Arrived asks once whether every record resolves. It fails when that is overdue.
func (p *Publication) Arrived(ctx context.Context) (bool, error) {
	// A resolver that was asked too soon would remember that a record is missing.
	for ; len(p.changes) > 0; p.changes = p.changes[1:] {
		served, err := p.changes[0].Served(ctx)
		if err == nil && !served && time.Since(p.submitted) > servingTimeout {
			err = fmt.Errorf("the DNS provider does not serve the records after %s", servingTimeout)
		}
		if err != nil || !served {
			return false, err
		}
	}
	for ; len(p.vigils) > 0; p.vigils = p.vigils[1:] {
		if done, err := p.vigils[0].look(ctx, p.resolver); err != nil || !done {
			return false, err
		}
	}
	return true, nil
}
