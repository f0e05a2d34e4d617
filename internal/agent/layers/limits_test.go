package layers

import (
	"fmt"
	"strings"
	"testing"
)

func TestSettingsPastTheLimits(t *testing.T) {
	nested := func(open, end string, n int) string { return strings.Repeat(open, n) + "1" + strings.Repeat(end, n) }
	for _, c := range []struct {
		syntax syntax
		text   string
		fits   bool
	}{
		{syntaxJSONC, strings.Repeat("[", 4<<20), false},
		{syntaxJSONC, nested(`{"a":`, "}", 5000), false},
		{syntaxJSON, nested(`{"a":`, "}", 33), false},
		{syntaxJSON, nested(`{"a":`, "}", 32), true},
		{syntaxTOML, strings.Repeat("a.", 1<<20) + "a = 1", false},
		{syntaxTOML, "[" + strings.Repeat(`"a" . `, 1<<18) + "a]", false},
		{syntaxTOML, "a = " + nested("{a = ", "}", 5000), false},
		{syntaxTOML, strings.Repeat("a.", 31) + "a = 1", true},
		{syntaxYAML, nested("{a: ", "}", 5000), false},
	} {
		if _, err := c.syntax.read("settings", []byte(c.text)); (err == nil) != c.fits || !c.fits && !strings.Contains(fmt.Sprint(err), "the limit of") {
			t.Errorf("%s %.20s: %v", c.syntax, c.text, err)
		}
	}
}
