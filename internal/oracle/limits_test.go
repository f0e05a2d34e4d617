package oracle

import (
	"fmt"
	"strings"
	"testing"
)

func TestCostlyEffectsAreRefused(t *testing.T) {
	ten, repeat := "[1,2,3,4,5,6,7,8,9,10]", strings.Repeat
	for _, effect := range []string{
		`created("` + repeat("{a,a}", 40) + `b")`,
		`ran("` + repeat("a{1,1000}", 1000) + `")`,
		`created("a") && "a".matches("` + repeat("a{1,1000}", 20) + `")`,
		`created("a") && [[1,1]]` + repeat(".map(a, a+a+a+a+a+a+a+a)", 12) + `.exists(a, 2 in a)`,
		`created("a") && [[1,1]]` + repeat(".map(a, [a,a,a,a,a,a,a,a])", 12) + `.exists(a, a == a)`,
		`created("a") && [1]` + repeat(".map(a, {a: a})", 28) + `.size() > 0`,
		`created("a") && ` + repeat(ten+".all(a, ", 9) + "a > 0" + repeat(")", 9),
		repeat(ten+".all(a, ", 9) + `created("a")` + repeat(")", 9),
	} {
		if _, err := Compile(effect, nil); !strings.Contains(fmt.Sprint(err), "limit") {
			t.Errorf("%.60s: %.200v", effect, err)
		}
	}
	compile(t, `["a", "b"].map(d, "/" + d).exists(d, [d + "/x", d + "/{y,z}"].exists(p, read(p))) || ran("a.{0,1000}b")`)
}
