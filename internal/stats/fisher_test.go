package stats

import (
	"math"
	"testing"
)

func TestFisher(t *testing.T) {
	// The tails are sums of hypergeometric terms, worked out by fractions.
	for counts, want := range map[[4]int]float64{
		{3, 4, 1, 4}: 2 * 17.0 / 70, {0, 5, 5, 5}: 2.0 / 252, {5, 5, 0, 5}: 2.0 / 252, {0, 1, 1, 1}: 1, {0, 3, 0, 9}: 1, {0, 0, 2, 2}: 1, {0, 2, 6, 6}: 2.0 / 28,
	} {
		if got := Fisher(counts[0], counts[1], counts[2], counts[3]); math.Abs(got-want) > 1e-12 {
			t.Errorf("%v: %v, want %v", counts, got, want)
		}
	}
}
