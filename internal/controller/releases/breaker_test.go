package releases

import (
	"errors"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// network takes delay over each request, and then fails with err.
type network struct {
	delay    time.Duration
	err      error
	requests atomic.Int32
}

func (n *network) RoundTrip(*http.Request) (*http.Response, error) {
	n.requests.Add(1)
	time.Sleep(n.delay)
	return nil, n.err
}

func TestASilentClusterHoldsOneWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := &network{err: errors.New("connection refused")}
		b := &breaker{next: n}
		expect := func(when string, sent, want int32) {
			t.Helper()
			var workers sync.WaitGroup
			for range sent {
				workers.Go(func() { _, _ = b.RoundTrip(&http.Request{}) })
			}
			workers.Wait()
			if got := n.requests.Swap(0); got != want {
				t.Errorf("%s: %d of %d requests went out, not %d", when, got, sent, want)
			}
		}
		expect("refusing", 4, 4)
		n.delay, n.err = requestTimeout, os.ErrDeadlineExceeded
		expect("falling silent", 4, 4)
		expect("silent", 4, 0)
		time.Sleep(requestTimeout)
		expect("still silent", 4, 1)
		n.delay, n.err = time.Second, nil
		time.Sleep(requestTimeout)
		expect("coming back", 4, 1)
		expect("back", 4, 4)
	})
}
