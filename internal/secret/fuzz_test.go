package secret

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/expect"
)

// A swap keeps a file's length, its lines and its being JSON, and no text around a token hides it.
func FuzzSwap(f *testing.F) {
	word, random := "Winter"+"2031!x", madeUp(2, alnum, 32)
	f.Add("s.json", `{"env": {"A": "`+random+`"}, "allow": ["Bash(mysql -p'`+word+`':*)", "PASS`+`WORD=\"`+word+`\""]}`, "")
	f.Add("a.md", "| User | Password |\n|---|---|\n| a | `"+word+"` |\n",
		"The token is "+random+". https://u:"+word+"@a.example/?key=1a")
	f.Add("a.yaml", "kind: Secret\ndata:\n  a: "+random+"\n---\n", pemKey(3, "\n"))
	f.Add("a.py", "curl -u a:"+word+" x; auth=('a', 'b1') a:"+word+"@tcp(", `"terraform_version", "result": "`+random+`"`)
	token := madeUp(1, alnum, 36)
	f.Fuzz(func(t *testing.T, name, before, after string) {
		swapped, finds := Swap(name, []byte(before))
		expect.True(t, (len(finds) == 0) == (string(swapped) == before), "%q with the finds %v", swapped, finds)
		expect.True(t, json.Valid(swapped) || !json.Valid([]byte(before)), "no JSON: %q", swapped)

		text := before + "\nghp_" + token + "\n" + after
		swapped, _ = Swap(name, []byte(text))
		expect.True(t, len(swapped) == len(text) && bytes.Count(swapped, []byte("\n")) == strings.Count(text, "\n"), "%q", swapped)
		expect.Lacks(t, string(swapped), token)
		expect.Equal(t, "the decoy's length", len(Decoy(after)), len(after))
	})
}
