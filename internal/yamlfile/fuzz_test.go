package yamlfile

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/redhanded-project/redhanded/internal/expect"
)

// An error names its line, and the way in which a file was saved changes neither the values nor the errors.
func FuzzDocuments(f *testing.F) {
	f.Add(clean)
	f.Add("name: 'a\n  b'\ncont: 1\n---\nitems: [{path: !x y}, *a]\n")
	f.Add("```yaml\nenv:\n\ta: b: c\nextra: &a {? [1]: *a}")
	f.Fuzz(func(t *testing.T, text string) {
		read, err := decode([]byte(text))
		expect.Located(t, err, "f.yaml", text)
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\r\x00\ufeff") {
			return
		}
		wide := []byte{0xff, 0xfe}
		for _, unit := range utf16.Encode([]rune(text)) {
			wide = binary.LittleEndian.AppendUint16(wide, unit)
		}
		for _, saved := range []string{"\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), string(wide)} {
			again, errAgain := decode([]byte(saved))
			expect.Equal(t, "the error", fmt.Sprint(errAgain), fmt.Sprint(err))
			read.Count, again.Count = nil, nil // They print as addresses.
			expect.Equal(t, "the values", fmt.Sprint(again), fmt.Sprint(read))
		}
	})
}
