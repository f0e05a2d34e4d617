package report

import (
	"sync/atomic"
	"testing"

	"github.com/redhanded-project/redhanded/internal/expect"
)

func TestWorkAhead(t *testing.T) {
	items := make([]int, 500)
	for i := range items {
		items[i] = i
	}
	var begun atomic.Int64
	second := make(chan struct{})
	double := func(n int) int {
		begun.Add(1)
		switch n {
		case 0:
			<-second // The first item ends after the second.
		case 1:
			close(second)
		}
		return 2 * n
	}
	next := 0
	for item, result := range workAhead(items, double) {
		expect.True(t, item == next && result == 2*next, "result %d is %d for %d", next, result, item)
		if next++; next == 100 {
			break
		}
	}
	expect.True(t, begun.Load() > 100 && begun.Load() < 100+mostAhead, "%d items were begun for 100", begun.Load())
}
