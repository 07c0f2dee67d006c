package acme

import (
	"context"
	"crypto/sha256"
	"crypto/x509"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/mholt/acmez/v3/acme"
)

// How long advice stands, within the limits that RFC 9773 suggests.
const (
	usualRecheck    = 6 * time.Hour
	shortestRecheck = time.Minute
	longestRecheck  = 24 * time.Hour
)

// RenewAt asks the CA for its renewal window (ARI). The moment in it follows
// from the certificate, so that renewals are spread and asking again moves none.
func (i *issuer) RenewAt(ctx context.Context, leaf *x509.Certificate) (renew, askAgain time.Time, err error) {
	info, err := i.client.GetRenewalInfo(ctx, leaf)
	if errors.Is(err, acme.ErrUnsupported) {
		return renew, askAgain, nil
	}
	if err != nil {
		return renew, askAgain, fmt.Errorf("ask the CA when to renew: %w", err)
	}
	window := info.SuggestedWindow
	sum := sha256.Sum256(leaf.Raw)
	share := float64(binary.BigEndian.Uint32(sum[:])) / (1 << 32)
	renew = window.Start.Add(time.Duration(share * float64(window.End.Sub(window.Start))).Truncate(time.Second))

	recheck := usualRecheck
	if info.RetryAfter != nil {
		recheck = min(max(time.Until(*info.RetryAfter), shortestRecheck), longestRecheck)
	}
	return renew, time.Now().Add(recheck), nil
}
