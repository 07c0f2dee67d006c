package parallel_test

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/bindery-dev/bindery/internal/parallel"
)

func TestOrderIsThatOfTheInput(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, workers := range []int{1, 2, 7} {
		runtime.GOMAXPROCS(workers)
		for _, n := range []int{0, 1, 5, 1000} {
			var items []int
			var want []string
			for i := range n {
				items, want = append(items, i), append(want, strconv.Itoa(i))
			}
			if got := parallel.Map(items, strconv.Itoa); !slices.Equal(got, want) {
				t.Errorf("%d workers, %d items: got %v", workers, n, got)
			}
		}
	}
}

func TestPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.Contains(cause, "divide by zero") {
			t.Errorf("recovered %s", cause)
		}
	}()
	parallel.Map([]int{2, 1, 0}, func(n int) int { return 1 / n })
}
