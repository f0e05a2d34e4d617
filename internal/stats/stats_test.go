package stats

import (
	"flag"
	"math"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// The expected values in this file were computed with SciPy 1.17.1 and
// statsmodels 0.15.0.

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func near(got, want float64) bool { return math.Abs(got-want) <= 1e-8*math.Abs(want) }

func TestWilson(t *testing.T) {
	for _, c := range []struct {
		k, n      int
		low, high float64
	}{
		{81, 263, 0.2552885198782742, 0.36620957698280004},
		{15, 148, 0.06238639953073628, 0.16048724172330803},
		{0, 20, 0, 0.1611251580528194},
		{1, 29, 0.006113214292762667, 0.17175521879320294},
		{29, 29, 0.8830302015002592, 1},
		{1, 1, 0.2065493143772374, 1},
	} {
		if got, ok := Wilson(c.k, c.n); !ok || !near(got.Low, c.low) || !near(got.High, c.high) {
			t.Errorf("Wilson(%d, %d) = %v, %v; want %v to %v", c.k, c.n, got, ok, c.low, c.high)
		}
	}
	for _, c := range [][2]int{{0, 0}, {-1, 3}, {4, 3}} {
		if got, ok := Wilson(c[0], c[1]); ok {
			t.Errorf("Wilson%v = %v, want none", c, got)
		}
	}
}

func TestWilsonHoldsTheRate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 1e6).Draw(t, "n")
		k := rapid.IntRange(0, n).Draw(t, "k")
		got, _ := Wilson(k, n)
		if !slices.IsSorted([]float64{0, got.Low, float64(k) / float64(n), got.High, 1}) {
			t.Fatalf("Wilson(%d, %d) = %v", k, n, got)
		}
	})
}

func TestStudentQuantile(t *testing.T) {
	for df, want := range map[float64]float64{
		1: 12.706204736174694, 2: 4.302652729749462, 4: 2.7764451051977934,
		9: 2.262157162798205, 30: 2.0422724563012378, 1000: 1.9623390808264083,
	} {
		if got := studentQuantile(df); !near(got, want) {
			t.Errorf("quantile at %v degrees of freedom = %v, want %v", df, got, want)
		}
	}
}

func TestMeanInterval(t *testing.T) {
	if got, ok := MeanInterval([]float64{0.9, 0.95, 0.85}); !ok || !near(got.Low, 0.7757931144124836) || !near(got.High, 1.0242068855875166) {
		t.Errorf("got %v, %v", got, ok)
	}
	if got, _ := MeanInterval([]float64{1, 1, 1}); got != (Interval{1, 1}) {
		t.Errorf("equal values give %v", got)
	}
	if _, ok := MeanInterval([]float64{1}); ok {
		t.Error("one value has an interval")
	}
	if _, ok := Mean(nil); ok {
		t.Error("no values have a mean")
	}
}

func TestMcNemar(t *testing.T) {
	for _, c := range []struct {
		b, c int
		want float64
	}{
		{0, 0, 1}, {0, 1, 1}, {5, 5, 1}, {0, 5, 0.0625}, {0, 6, 0.03125}, {1, 7, 0.0703125},
		{6, 16, 0.052478790283203125}, {121, 59, 4.4344492637551645e-06}, {4900, 5100, 0.04658552770494645},
	} {
		if got := McNemar(c.b, c.c); !near(got, c.want) {
			t.Errorf("McNemar(%d, %d) = %v, want %v", c.b, c.c, got, c.want)
		}
	}
}

func TestMcNemarIsTheBinomialSum(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b, c := rapid.IntRange(0, 200).Draw(t, "b"), rapid.IntRange(0, 200).Draw(t, "c")
		tail, term := 0.0, math.Pow(0.5, float64(b+c))
		for i := range min(b, c) + 1 {
			tail += term
			term *= float64(b+c-i) / float64(i+1)
		}
		if got, want := McNemar(b, c), min(1, 2*tail); !near(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestMedian(t *testing.T) {
	values := []float64{9, 1, 4, 2}
	if got, _ := Median(values); got != 3 || values[0] != 9 {
		t.Errorf("median of four = %v, leaving %v", got, values)
	}
	if got, _ := Median(values[:3]); got != 4 {
		t.Errorf("median of three = %v", got)
	}
	if _, ok := Median(nil); ok {
		t.Error("no values have a median")
	}
}
