package dns01

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/bindery-dev/bindery/internal/certs"
	"github.com/bindery-dev/bindery/internal/certs/dns"
)

const (
	firstPause   = 25 * time.Millisecond
	longestPause = 10 * time.Second
)

// Progress is what is saved of an order.
type Progress struct {
	// Intent is saved before the CA is asked for an order. It tells a later run
	// to look for one, and how to know it.
	Intent string `json:"intent,omitempty"`
	// ID is the CA's name for the order.
	ID string `json:"id,omitempty"`
	// Challenges are all that may have been published.
	Challenges []dns.Challenge `json:"challenges,omitempty"`
}

// Order is an order's progress, and the means to save it and publish its records.
type Order struct {
	Progress
	store   certs.Order
	solvers dns.Solvers
}

// Resume loads an order's progress.
func Resume(store certs.Order, solvers dns.Solvers) (*Order, error) {
	order := &Order{store: store, solvers: solvers}
	if saved := store.Load(); saved != "" && json.Unmarshal([]byte(saved), &order.Progress) != nil {
		return nil, Dead(errors.New("its saved progress cannot be read"))
	}
	return order, nil
}

// Save stores the progress.
func (o *Order) Save(ctx context.Context) error {
	progress, err := json.Marshal(o.Progress)
	if err != nil {
		return err
	}
	return o.store.Save(ctx, string(progress))
}

// Publish saves the challenges, and only then makes their records.
func (o *Order) Publish(ctx context.Context, challenges []dns.Challenge) error {
	known := len(o.Challenges)
	for _, challenge := range challenges {
		// A record without a solver could never be cleaned up.
		if err := o.solvers.Check(challenge.Domain); err != nil {
			return err
		}
		if !slices.Contains(o.Challenges, challenge) {
			o.Challenges = append(o.Challenges, challenge)
		}
	}
	if len(o.Challenges) > known {
		if err := o.Save(ctx); err != nil {
			return err
		}
	}
	return o.solvers.Present(ctx, challenges)
}

// Finish removes the order's records, even if ctx has ended, and returns the
// attempt's outcome. While a record may remain the error is never
// certs.ErrOrderDead, since only the order remembers it.
func (o *Order) Finish(ctx context.Context, outcome error) error {
	err := o.solvers.CleanUp(ctx, o.Challenges)
	switch {
	case err == nil:
		return outcome
	case outcome == nil:
		return fmt.Errorf("remove the validation records: %w", err)
	}
	return fmt.Errorf("%v; and the validation records may remain: %w", outcome, err)
}

// Dead marks an error after which the order cannot succeed.
func Dead(err error) error { return fmt.Errorf("%w: %w", certs.ErrOrderDead, err) }

// Poll calls check, quickly at first, until it is done or has failed. An error
// with done false says what is awaited, and is returned if patience or ctx ends.
func Poll(ctx context.Context, patience time.Duration, check func() (done bool, err error)) error {
	deadline := time.Now().Add(patience)
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		done, err := check()
		if done {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("after %s: %w", patience, err)
		}
		if ended := Sleep(ctx, pause); ended != nil {
			return fmt.Errorf("%w: %w", ended, err)
		}
	}
}

// Sleep waits, unless ctx ends first.
func Sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pause):
		return nil
	}
}
