package zerossl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/bindery-dev/bindery/internal/certs"
	"github.com/bindery-dev/bindery/internal/certs/acme/dns01"
)

const (
	validationPatience = 5 * time.Minute
	// Issuance takes seconds, and at worst ten minutes.
	issuancePatience = 12 * time.Minute
)

func (i *issuer) Issue(ctx context.Context, request certs.Request, store certs.Order) (certs.Issued, error) {
	order, err := dns01.Resume(store, i.solvers)
	if err != nil {
		return certs.Issued{}, err
	}
	chain, err := i.obtain(ctx, request, order)
	if permanent(err) {
		err = dns01.Dead(err)
	}
	if errors.Is(err, certs.ErrOrderDead) && order.ID != "" {
		if failure := i.client.cancel(ctx, order.ID); failure != nil {
			// The order is kept until its draft is out of the quota.
			err = fmt.Errorf("%v; and its draft is not cancelled: %w", err, failure)
		}
	}
	if err := order.Finish(ctx, err); err != nil {
		return certs.Issued{}, err
	}
	return certs.Issued{Chain: chain}, nil
}

func (i *issuer) Abandon(ctx context.Context, store certs.Order) error {
	order, err := dns01.Resume(store, i.solvers)
	if err != nil {
		// Unreadable progress names nothing to cancel or remove.
		return nil
	}
	if err = i.rediscover(ctx, order); err == nil && order.ID != "" {
		err = i.client.cancel(ctx, order.ID)
	}
	if err != nil {
		err = fmt.Errorf("cancel the draft: %w", err)
	}
	return order.Finish(ctx, err)
}

// obtain takes the order from whichever step ZeroSSL says it has reached.
func (i *issuer) obtain(ctx context.Context, request certs.Request, order *dns01.Order) ([]byte, error) {
	if err := cmp.Or(i.Check(request), checkKey(request.CSR)); err != nil {
		return nil, dns01.Dead(err)
	}
	if order.ID == "" {
		if err := i.draft(ctx, request, order); err != nil {
			return nil, fmt.Errorf("create the draft: %w", err)
		}
	}
	current, err := i.client.get(ctx, order.ID)
	if err != nil {
		return nil, fmt.Errorf("read the order: %w", err)
	}
	if current.Status == statusDraft || current.Status == statusPending {
		if err := i.validate(ctx, order, current); err != nil {
			return nil, fmt.Errorf("prove control of the names: %w", err)
		}
	}
	return i.collect(ctx, order.ID)
}

// draft gives the order its ID. Creating is not idempotent, so each attempt
// first looks for the draft of one whose answer was lost.
func (i *issuer) draft(ctx context.Context, request certs.Request, order *dns01.Order) error {
	names := dns01.Names(request.Template)
	days := cmp.Or(int(request.Duration/day), i.days)
	intent := names[0] + " " + digestOf(request.CSR)
	var failure error
	err := retry(ctx, func() (err error) {
		// These have had their retries, so their errors end the loop.
		if failure = i.rediscover(ctx, order); failure != nil || order.ID != "" {
			return nil
		}
		if order.Intent != intent {
			order.Intent = intent
			if failure = order.Save(ctx); failure != nil {
				return nil
			}
		}
		order.ID, err = i.client.create(ctx, request.CSR, names, days, i.strict)
		return err
	})
	if err = cmp.Or(failure, err); err != nil {
		return err
	}
	return order.Save(ctx)
}

// rediscover finds the draft, if there is one, of an order that has an intent (its
// first name and its CSR's digest) but no ID.
func (i *issuer) rediscover(ctx context.Context, order *dns01.Order) (err error) {
	if name, digest, _ := strings.Cut(order.Intent, " "); order.ID == "" && digest != "" {
		order.ID, err = i.client.findDraft(ctx, name, digest)
	}
	return err
}

func (i *issuer) validate(ctx context.Context, order *dns01.Order, current certificate) error {
	challenges := current.challenges()
	if len(challenges) == 0 && current.Status == statusDraft {
		return errors.New("ZeroSSL named no CNAME record for the draft")
	}
	for n, challenge := range challenges {
		// The www twin that ZeroSSL adds goes with the name that was asked for.
		if name, _, _ := strings.Cut(order.Intent, " "); i.solvers.Check(challenge.Domain) != nil {
			challenges[n].Domain = name
		}
	}
	if err := order.Publish(ctx, challenges); err != nil || current.Status != statusDraft {
		return err
	}
	return dns01.Poll(ctx, validationPatience, func() (bool, error) {
		err := i.client.verify(ctx, order.ID)
		if refused(err, "certificate_not_ready_to_validate", "certificate_not_eligible") {
			// An attempt whose answer was lost may have passed.
			if now, failure := i.client.get(ctx, order.ID); failure != nil || now.Status != statusDraft {
				return true, failure
			}
		}
		return !early(err), err
	})
}

// collect waits for the certificate to be signed, and downloads it.
func (i *issuer) collect(ctx context.Context, id string) (chain []byte, err error) {
	err = dns01.Poll(ctx, issuancePatience, func() (bool, error) {
		current, err := i.client.get(ctx, id)
		if err != nil {
			return true, err
		}
		status := fmt.Errorf("ZeroSSL's certificate %s has the status %q", id, current.Status)
		switch current.Status {
		case statusIssued:
			chain, err = i.client.download(ctx, id)
			return !early(err), err
		case "cancelled", "revoked", "expired":
			return true, dns01.Dead(status)
		}
		return false, status
	})
	return chain, err
}
