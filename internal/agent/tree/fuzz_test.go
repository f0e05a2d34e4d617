package tree

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/redhanded-project/redhanded/internal/expect"
)

var (
	syntaxes = []Syntax{JSON, JSONC, TOML, YAML}
	// samples has a file in each of them.
	samples = []string{
		`{"a": {"b": [1, "x\u00e9", {"c": null}], "b": ["y"]},` + "\n" + `"d": 1e3, "e": {}}`,
		"// note1\n{\n  \"a\": { /* note2 */\n    \"b\": [\n      \"x\", // note3\n      \"y\"\n    ],\n  }\n  , \"e\": [],\n}\n",
		"# note1\nd = 1979-05-27T07:32:00Z\ne.f = { g = [1, 'x'], h.i = nan } # note2\n\n[a]\nb = [\n  \"x\", # note3\n]\n" +
			"[[r]]\nt = '''\nu'''\n[r.s]\n[[r]]\n[a.\"c d\".e]\n",
		"a: &x\n  b: [1, x]\nc:\n  <<: *x\n  d: |\n    text\ne:\n  - f: 2\n",
	}
)

// A file gives an error with its name, or values that know their lines and are the same once written and read again.
func FuzzRead(f *testing.F) {
	for i, text := range samples {
		f.Add(uint8(i), text)
	}
	f.Fuzz(func(t *testing.T, which uint8, text string) {
		s := syntaxes[int(which)%len(syntaxes)]
		root, err := s.Read("f", []byte(text))
		if err != nil {
			if !strings.Contains(err.Error(), "limit") {
				expect.Located(t, err, "f", text)
			}
			return
		}
		root.Walk(func(n *Node, at []string) {
			expect.True(t, n.Line >= 1 && root.Follow(n.Position()) == n, "%q is on line %d", at, n.Line)
		})
		if utf8.ValidString(text) && !strings.ContainsAny(text, "\r\x00\ufeff") {
			_, err := s.Read("f", []byte(savedAs["BOM"](savedAs["CRLF"](text))))
			expect.NoError(t, err)
		}
		written, err := s.Write(root)
		if s == YAML { // It is written as JSON, which lacks some of its values.
			return
		}
		expect.NoError(t, err)
		again, err := s.Read("f", []byte(written))
		expect.True(t, err == nil && same(again, root), "written as %q: %v", written, err)
	})
}

// An edit of a valid file succeeds, and Apply checks the values. Twice is as once, and to add a key loses no character.
func FuzzApply(f *testing.F) {
	for i, text := range samples[:3] {
		f.Add(uint8(i), text, uint8(Put), "a.n.m", `{"k": [true]}`)
		f.Add(uint8(i), text, uint8(Delete), "e.f", `0`)
		f.Add(uint8(i), text, uint8(Append), "r", `{"t": "v"}`)
		f.Add(uint8(i), text, uint8(Drop), "a.b", `"x"`)
	}
	f.Fuzz(func(t *testing.T, which uint8, text string, op uint8, dotted, value string) {
		s, e := syntaxes[which%3], Edit{Op: Op(op % 4), Keys: strings.Split(dotted, ".")}
		root, err := s.Read("f", []byte(text))
		if err != nil || json.Unmarshal([]byte(value), &e.Value) != nil || !utf8.ValidString(text+" "+dotted) ||
			New(e.Value).hasNull() || deeperThan(8-len(e.Keys), e.Value) {
			return
		}
		after, err := s.Apply("f", []byte(text), e)
		expect.NoError(t, err)
		twice, err := s.Apply("f", after, e)
		expect.True(t, err == nil && bytes.Equal(twice, after), "once %q, twice %q: %v", after, twice, err)
		if root.Get(e.Keys[0]) == nil {
			rest := string(after)
			for _, c := range strings.Join(strings.Fields(text), "") {
				var found bool
				_, rest, found = strings.Cut(rest, string(c))
				expect.True(t, found, "%q is lost in %q", c, after)
			}
		}
	})
}
