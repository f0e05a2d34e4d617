package inert

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/redhanded-project/redhanded/internal/expect"
)

// Whatever comes in, nothing that acts on a terminal comes out, a line keeps to its width, and JSON keeps its values.
func FuzzText(f *testing.F) {
	f.Add("plain é\n\tx \x1b[2J\r\xff\u202e\u009b\u2028\U000e0041\x7f", uint8(5))
	acts := func(r rune) bool { return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Cf) }
	f.Fuzz(func(t *testing.T, text string, width uint8) {
		shown := Text(text)
		expect.True(t, utf8.ValidString(shown) && !strings.ContainsFunc(shown, acts) && Text(shown) == shown, "shown as %q", shown)
		line := Line(text, int(width)+1)
		expect.True(t, Text(line) == line && !strings.ContainsAny(line, "\n\t") && utf8.RuneCountInString(line) <= int(width)+1,
			"as a line %q", line)

		var written bytes.Buffer
		var read string
		expect.NoError(t, WriteJSON(&written, text))
		expect.NoError(t, json.Unmarshal(written.Bytes(), &read))
		expect.True(t, read == string([]rune(text)) && !bytes.ContainsFunc(written.Bytes(), acts), "as JSON %q", &written)
	})
}
