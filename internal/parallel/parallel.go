// Package parallel spreads independent computations over the processors. The
// results are in the order of the input, whatever the number of workers.
package parallel

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Map returns the result of f for each item.
func Map[T, R any](items []T, f func(T) R) []R {
	return MapWith(items, func() struct{} { return struct{}{} }, func(_ struct{}, item T) R { return f(item) })
}

// MapWith is Map for work that needs a tool which is dear to make and cannot be
// shared. Each worker gets one. A panic is raised again in the caller, where a
// controller can recover from it.
func MapWith[T, Tool, R any](items []T, newTool func() Tool, f func(Tool, T) R) []R {
	results := make([]R, len(items))
	var taken atomic.Int64
	var failure atomic.Value
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(items)) {
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					failure.Store(fmt.Sprintf("%v\n\n%s", cause, debug.Stack()))
				}
			}()
			tool := newTool()
			for i := taken.Add(1) - 1; i < int64(len(items)); i = taken.Add(1) - 1 {
				results[i] = f(tool, items[i])
			}
		})
	}
	workers.Wait()
	if cause := failure.Load(); cause != nil {
		panic(cause)
	}
	return results
}
