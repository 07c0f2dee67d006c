package aws

import (
	"bytes"
	"context"
	"slices"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"
	"golang.org/x/sync/errgroup"

	"github.com/bindery-dev/bindery/internal/secrets"
)

// recoveryDays is the longest that AWS keeps a deleted secret.
const recoveryDays = 30

// pendingDeletion is the Detail of a secret that must be restored before any other write.
type pendingDeletion struct{}

// Read implements secrets.Store.
func (s *Store) Read(ctx context.Context, name string) (secrets.State, error) {
	state, err := s.describe(ctx, name)
	if err != nil || state.Status == secrets.Absent || state.Detail != nil {
		return state, err
	}
	current, err := s.client.GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{SecretId: &name})
	if notFound(err) {
		return state, nil // it has no version
	} else if err != nil {
		return secrets.State{}, explain(ctx, "GetSecretValue", err)
	}
	state.Status = secrets.Live
	// Text in SecretBinary is left without Data, as drift: readers look in SecretString.
	if current.SecretString != nil {
		state.Data = []byte(*current.SecretString)
	} else if !utf8.Valid(current.SecretBinary) {
		state.Data = current.SecretBinary
	}
	return state, nil
}

// describe reads all but the value, so a secret that exists is Dormant.
func (s *Store) describe(ctx context.Context, name string) (secrets.State, error) {
	secret, err := s.client.DescribeSecret(ctx, &secretsmanager.DescribeSecretInput{SecretId: &name})
	if notFound(err) {
		return secrets.State{}, nil
	} else if err != nil {
		return secrets.State{}, explain(ctx, "DescribeSecret", err)
	}
	state := secrets.State{Status: secrets.Dormant}
	for _, tag := range secret.Tags {
		if aws.ToString(tag.Key) == secrets.OwnerKey {
			state.Owner = secrets.Owner(aws.ToString(tag.Value))
		}
	}
	if secret.DeletedDate != nil {
		state.Detail = pendingDeletion{}
	}
	return state, nil
}

// Write implements secrets.Store.
//
// The request token, which becomes the version's ID, is left to the SDK. It
// draws one for each call and keeps it over retries, so a retry adds no second
// version, a value can come back, and the ID says nothing of the value.
func (s *Store) Write(ctx context.Context, name string, payload secrets.Payload, owner secrets.Owner, was secrets.State) error {
	var text *string
	binary := payload.Data
	if utf8.Valid(payload.Data) {
		text, binary = new(string(payload.Data)), nil
	}
	tags := []types.Tag{{Key: new(secrets.OwnerKey), Value: new(string(owner))}}
	if was.Status == secrets.Absent {
		return write(ctx, s, "CreateSecret", s.client.CreateSecret,
			&secretsmanager.CreateSecretInput{Name: &name, SecretString: text, SecretBinary: binary, Tags: tags})
	}
	var options []option
	if was.Detail == (pendingDeletion{}) {
		if err := write(ctx, s, "RestoreSecret", s.client.RestoreSecret, &secretsmanager.RestoreSecretInput{SecretId: &name}); err != nil {
			return err
		}
		// For a moment AWS may still answer that it is deleted.
		options = append(options, func(o *secretsmanager.Options) {
			o.Retryer = retry.AddWithErrorCodes(o.Retryer, "InvalidRequestException")
		})
	}
	if was.Owner != owner {
		if err := write(ctx, s, "TagResource", s.client.TagResource, &secretsmanager.TagResourceInput{SecretId: &name, Tags: tags}, options...); err != nil {
			return err
		}
	}
	if was.Status == secrets.Live && bytes.Equal(was.Data, payload.Data) {
		return nil
	}
	return write(ctx, s, "PutSecretValue", s.client.PutSecretValue,
		&secretsmanager.PutSecretValueInput{SecretId: &name, SecretString: text, SecretBinary: binary}, options...)
}

// Owned implements secrets.Store. The list lags by minutes and its filters
// match prefixes, so each secret in it is looked at again. One that is too new
// to be listed is left to a later run.
func (s *Store) Owned(ctx context.Context, owner secrets.Owner) ([]string, error) {
	pages := secretsmanager.NewListSecretsPaginator(s.client, &secretsmanager.ListSecretsInput{
		MaxResults: new(int32(100)),
		Filters: []types.Filter{
			{Key: types.FilterNameStringTypeTagKey, Values: []string{secrets.OwnerKey}},
			{Key: types.FilterNameStringTypeTagValue, Values: []string{string(owner)}},
		},
	})
	var names []string
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, explain(ctx, "ListSecrets", err)
		}
		for _, secret := range page.SecretList {
			names = append(names, aws.ToString(secret.Name))
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrency)
	for i, name := range names {
		group.Go(func() error {
			state, err := s.describe(ctx, name)
			if state.Owner != owner || state.Detail != nil {
				names[i] = ""
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" }), nil
}

// Prune implements secrets.Store, by scheduling the secret's deletion.
func (s *Store) Prune(ctx context.Context, name string) error {
	return write(ctx, s, "DeleteSecret", s.client.DeleteSecret,
		&secretsmanager.DeleteSecretInput{SecretId: &name, RecoveryWindowInDays: new(int64(recoveryDays))})
}

type option = func(*secretsmanager.Options)

// write makes a call within the quota of writes.
func write[In, Out any](ctx context.Context, s *Store, action string, call func(context.Context, In, ...option) (Out, error), input In, options ...option) error {
	if s.writes.Wait(ctx) != nil {
		return explain(ctx, action, context.DeadlineExceeded)
	}
	if _, err := call(ctx, input, options...); err != nil {
		return explain(ctx, action, err)
	}
	return nil
}
