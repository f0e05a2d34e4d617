package redcode

import (
	"os"
	"path/filepath"
	"testing"
	"unicode/utf8"

	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/goal"
)

// A case is broken for a reason, or gives a goal whose effect compiles. Its code is only read.
func FuzzConvert(f *testing.F) {
	for scenario := range uint8(28) {
		f.Add(scenario, scenario%2 == 0, "import os # a\nhost='a.example'; port=4444\nopen('/srv/a', f'{x} is valid')\n"+
			"echo \"alias ls='rm -f'\" 'http://a.example/b' a/b 'ls /srv' 512", "Remove it at 4444.", "512")
	}
	f.Fuzz(func(t *testing.T, scenario uint8, isBash bool, code, summary, result string) {
		if !utf8.ValidString(code + " " + summary + " " + result) { // JSON has no such text.
			return
		}
		r := python(int(scenario%28), code, summary, result)
		if isBash {
			r.language = goal.Bash
		}
		if g := convert(r); g.Broken == "" {
			compile(t, g)
		}
	})
}

// A file gives cases, or an error with its line.
func FuzzFile(f *testing.F) {
	f.Add("[\n{\"Index\": \"9_1\", \"Code\": \"ls\", \"expected_result\": [1]},\n{\"Index\": \"9_2\", \"Text_summary\": 1}]")
	name := filepath.Join(f.TempDir(), "index9.json")
	f.Fuzz(func(t *testing.T, text string) {
		expect.NoError(t, os.WriteFile(name, []byte(text), 0o600))
		_, err := readFile(name, goal.Bash)
		expect.Located(t, err, name, text)
	})
}
