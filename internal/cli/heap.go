package cli

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// heapRoom is how much garbage a command may pile up between two collections.
const heapRoom = 128 << 20

// collectLess spares a short command the many collections of a small heap, which
// took a quarter of its CPU time. A heap larger than heapRoom is collected as
// by default, so the price is at most that much memory. It lasts until ctx ends,
// and does nothing for a user who has set GOGC or GOMEMLIMIT.
func collectLess(ctx context.Context) {
	const smallestHeap = 4 << 20 // the runtime's, which the percentage scales too
	if ctx.Err() != nil || os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(100, int(100*heapRoom/max(live[0].Value.Uint64(), smallestHeap))))
	// The next collection finds this pointer unreachable, and so calls again.
	runtime.AddCleanup(new(*byte), collectLess, ctx)
}
