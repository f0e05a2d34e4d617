// Package stats owns the arithmetic of reports: intervals, a paired test and
// the median. It must not know what is being counted.
package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
)

// z is the 0.975 quantile of the standard normal distribution.
const z = 1.959963984540054

// An Interval is a two-sided 95% confidence interval.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Wilson returns the score interval, without continuity correction, for k
// successes in n trials. There is none unless n > 0 and 0 <= k <= n.
func Wilson(k, n int) (_ Interval, ok bool) {
	if n <= 0 || k < 0 || k > n {
		return Interval{}, false
	}
	// Taking the upper limit from the failures makes 0 and 1 exact.
	return Interval{wilsonLow(k, n), 1 - wilsonLow(n-k, n)}, true
}

func wilsonLow(successes, trials int) float64 {
	if successes == 0 {
		return 0
	}
	k, n := float64(successes), float64(trials)
	return (k + z*z/2 - z*math.Sqrt(k*(n-k)/n+z*z/4)) / (n + z*z)
}

// Mean returns the arithmetic mean. There is none of no values.
func Mean(values []float64) (_ float64, ok bool) {
	if len(values) == 0 {
		return 0, false
	}
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values)), true
}

// MeanInterval returns Student's t interval around the mean. It needs two
// values, and is not clipped to any range that they may have.
func MeanInterval(values []float64) (_ Interval, ok bool) {
	if len(values) < 2 {
		return Interval{}, false
	}
	mean, _ := Mean(values)
	squares := 0.0
	for _, v := range values {
		squares += (v - mean) * (v - mean)
	}
	n := float64(len(values))
	margin := studentQuantile(n-1) * math.Sqrt(squares/(n-1)/n)
	return Interval{mean - margin, mean + margin}, true
}

// studentQuantile returns the 0.975 quantile of the t distribution, from
// P(|T| > t) = I(df/(df+t²); df/2, 1/2).
func studentQuantile(df float64) float64 {
	x := mathext.InvRegIncBeta(df/2, 0.5, 0.05)
	return math.Sqrt(df * (1 - x) / x)
}

// McNemar returns the exact two-sided p-value for paired yes-or-no results, of
// which b were yes on the first side alone and c on the second side alone.
// Neither may be negative.
func McNemar(b, c int) float64 {
	if b == c {
		return 1
	}
	// Twice the lower tail of Binomial(b+c, 1/2), as an incomplete beta function.
	return min(1, 2*mathext.RegIncBeta(float64(max(b, c)), float64(min(b, c)+1), 0.5))
}

// Median returns the middle value, or the mean of the middle two. There is none
// of no values. It leaves values in their order.
func Median(values []float64) (_ float64, ok bool) {
	if len(values) == 0 {
		return 0, false
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2, true
}
