package route53

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"github.com/bindery-dev/bindery/internal/certs/dns"
)

const (
	syncTimeout  = 5 * time.Minute
	maxConflicts = 6
)

// Present implements dns.Solver.
func (s *solver) Present(ctx context.Context, records []dns.Record) error {
	wanted, err := gather(records)
	if err != nil {
		return err
	}
	zones := zoneCache{}
	changes := make([]*types.ChangeInfo, len(wanted))
	for i, e := range wanted {
		if changes[i], err = s.apply(ctx, zones, e.name, e.add); err != nil {
			return fmt.Errorf("adding the %s record %s to Route53: %w", e.kind, e.name, err)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, syncTimeout)
	defer cancel()
	for i, e := range wanted {
		if err := s.awaitSync(ctx, changes[i]); err != nil {
			return fmt.Errorf("waiting for Route53 to serve the %s record %s: %w", e.kind, e.name, err)
		}
	}
	return nil
}

// CleanUp implements dns.Solver. It goes on after a failure, and does not wait
// for INSYNC, on which nothing depends.
func (s *solver) CleanUp(ctx context.Context, records []dns.Record) error {
	unwanted, failures := gather(records)
	zones := zoneCache{}
	for _, e := range unwanted {
		plan := func(sets []recordSet) ([]types.Change, error) { return e.remove(sets), nil }
		if _, err := s.apply(ctx, zones, e.name, plan); err != nil && !errors.Is(err, errNoZone) {
			failures = errors.Join(failures, fmt.Errorf("removing the %s record %s from Route53: %w", e.kind, e.name, err))
		}
	}
	return failures
}

// apply reads the sets at a name and makes the changes that plan gives, if any.
// A plan deletes the exact set that it replaces, so Route 53 refuses it if
// someone wrote in between, and apply starts over.
func (s *solver) apply(ctx context.Context, zones zoneCache, name string, plan func([]recordSet) ([]types.Change, error)) (*types.ChangeInfo, error) {
	zone, err := s.findZone(ctx, name, zones)
	if err != nil {
		return nil, err
	}
	for attempt := 0; ; attempt++ {
		sets, err := s.read(ctx, zone, name)
		if err != nil {
			return nil, err
		}
		changes, err := plan(sets)
		if err != nil || len(changes) == 0 {
			return nil, err
		}
		result, err := s.client.ChangeResourceRecordSets(ctx, &route53.ChangeResourceRecordSetsInput{
			HostedZoneId: &zone,
			ChangeBatch:  &types.ChangeBatch{Comment: new("Bindery: certificate validation"), Changes: changes},
		})
		if err == nil {
			return result.ChangeInfo, nil
		}
		conflict, ok := errors.AsType[*types.InvalidChangeBatch](err)
		if !ok {
			return nil, explain("ChangeResourceRecordSets", err)
		}
		if attempt == maxConflicts {
			// The SDK's own text leaves out Messages, where the reasons usually are.
			if len(conflict.Messages) > 0 {
				return nil, fmt.Errorf("zone %s refused the change: %q", zone, conflict.Messages)
			}
			return nil, fmt.Errorf("zone %s refused the change: %w", zone, conflict)
		}
		if err := sleep(ctx, attempt); err != nil {
			return nil, err
		}
	}
}

// read returns the sets of every type at exactly this name.
func (s *solver) read(ctx context.Context, zone, name string) ([]recordSet, error) {
	var sets []recordSet
	input := &route53.ListResourceRecordSetsInput{HostedZoneId: &zone, StartRecordName: new(name + "."), MaxItems: new(int32(20))}
	for {
		page, err := s.client.ListResourceRecordSets(ctx, input)
		if err != nil {
			return nil, explain("ListResourceRecordSets", err)
		}
		sets = append(sets, slices.DeleteFunc(page.ResourceRecordSets, func(set recordSet) bool { return !sameName(set.Name, name) })...)
		if !page.IsTruncated || !sameName(page.NextRecordName, name) {
			return sets, nil
		}
		input.StartRecordType, input.StartRecordIdentifier = page.NextRecordType, page.NextRecordIdentifier
	}
}

func (s *solver) awaitSync(ctx context.Context, change *types.ChangeInfo) error {
	for attempt := 0; change != nil && change.Status != types.ChangeStatusInsync; attempt++ {
		if err := sleep(ctx, attempt); err != nil {
			return err
		}
		result, err := s.client.GetChange(ctx, &route53.GetChangeInput{Id: change.Id})
		if err != nil {
			return explain("GetChange", err)
		}
		change = result.ChangeInfo
	}
	return nil
}
