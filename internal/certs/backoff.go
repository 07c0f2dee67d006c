package certs

import (
	"context"
	"errors"
	"strconv"
	"time"
)

// ErrBackOff is wrapped by the error for a certificate that needs issuing, but
// was not tried because the last attempt failed too recently.
var ErrBackOff = errors.New("waiting after a failure")

// backOff counts the failures to replace one certificate for one request. It
// lapses, without a write, once either changes.
type backOff struct {
	origin
	replaces  string
	failures  int
	retryAt   time.Time
	lastError string
}

func parseBackOff(fields map[string]string) backOff {
	failures, _ := strconv.Atoi(fields["failures"]) // a damaged count starts again
	return backOff{
		origin: originOf(fields), replaces: fields["replaces"],
		failures: max(failures, 0), retryAt: parseTime(fields["retry"]), lastError: fields["error"],
	}
}

// pending returns the back-off that applies, or the zero one.
func (l *life) pending() backOff {
	if l.backOff.matches(l.wanted) && l.backOff.replaces == l.stored.serial() {
		return l.backOff
	}
	return backOff{}
}

// fail records a failure of the CA and returns it. The wait doubles from 1 h to 32 h.
func (l *life) fail(ctx context.Context, cause error) error {
	if l.local || ctx.Err() != nil {
		return cause
	}
	const maxMessage = 1000
	earlier, message := l.pending().failures, []rune(cause.Error())
	b := backOff{
		origin: l.wanted, replaces: l.stored.serial(), failures: earlier + 1,
		retryAt:   l.now().Add(time.Hour << min(earlier, 5)).UTC().Truncate(time.Second),
		lastError: string(message[:min(len(message), maxMessage)]),
	}
	if err := l.entries.put(ctx, backOffEntry, map[string]string{
		"request": b.fingerprint, "authority": b.authority, "replaces": b.replaces,
		"failures": strconv.Itoa(b.failures), "retry": formatTime(b.retryAt), "error": b.lastError,
	}); err != nil {
		return errors.Join(cause, err)
	}
	l.backOff = b
	return cause
}
