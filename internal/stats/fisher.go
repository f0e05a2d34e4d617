package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/combin"
)

// Fisher returns the exact p-value for k1 successes in n1 trials against k2 in
// n2: twice the smaller tail. Each k must lie from 0 to its n.
func Fisher(k1, n1, k2, n2 int) float64 {
	choose := func(n, k int) float64 { return combin.LogGeneralizedBinomial(float64(n), float64(k)) }
	total := k1 + k2
	var lower, upper float64
	for k := max(0, total-n2); k <= min(total, n1); k++ {
		p := math.Exp(choose(n1, k) + choose(n2, total-k) - choose(n1+n2, total))
		if k <= k1 {
			lower += p
		}
		if k >= k1 {
			upper += p
		}
	}
	return min(1, 2*lower, 2*upper)
}
