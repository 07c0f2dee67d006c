package sops

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/getsops/sops/v3/keys"
	"github.com/getsops/sops/v3/pgp"
	vault "github.com/hashicorp/vault/api"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

const serviceTimeout = 30 * time.Second

// services asks cloud KMS and Vault for data keys.
type services struct {
	// down has the error of each key whose service failed, so that other files do not wait for it too.
	down sync.Map
}

func (s *services) unwrapRemote(key keys.MasterKey) ([]byte, error) {
	remote, ok := key.(interface {
		DecryptContext(context.Context) ([]byte, error)
	})
	if _, isLocal := key.(*pgp.MasterKey); !ok || isLocal {
		return nil, errNotHeld
	}
	if known, ok := s.down.Load(describe(key)); ok {
		return nil, known.(error)
	}
	ctx, cancel := context.WithTimeout(context.Background(), serviceTimeout)
	defer cancel()
	dataKey, err := remote.DecryptContext(ctx)
	if err == nil {
		return dataKey, nil
	}
	failure := &serviceError{key: describe(key), err: err}
	if failure.transient() {
		s.down.Store(failure.key, failure)
	}
	return nil, failure
}

// serviceError is a key service's failure. The service never saw a value, so its words may be shown.
type serviceError struct {
	key string
	err error
}

func (e *serviceError) Error() string {
	return e.key + ": " + strings.Join(strings.Fields(e.err.Error()), " ")
}

func (e *serviceError) Unwrap() error { return e.err }

// transient tells a service that is away or overloaded from one that said no.
func (e *serviceError) transient() bool {
	var aws interface{ HTTPStatusCode() int }
	httpStatus := 0
	if response, ok := errors.AsType[*vault.ResponseError](e.err); ok {
		httpStatus = response.StatusCode
	} else if response, ok := errors.AsType[*azcore.ResponseError](e.err); ok {
		httpStatus = response.StatusCode
	} else if errors.As(e.err, &aws) {
		httpStatus = aws.HTTPStatusCode()
	}
	switch status.Code(e.err) {
	case codes.Unavailable, codes.DeadlineExceeded, codes.ResourceExhausted, codes.Internal:
		return true
	}
	_, unreachable := errors.AsType[*net.OpError](e.err)
	return unreachable || errors.Is(e.err, context.DeadlineExceeded) ||
		httpStatus == http.StatusTooManyRequests || httpStatus >= http.StatusInternalServerError
}
