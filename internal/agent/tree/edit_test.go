package tree

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/redhanded-project/redhanded/internal/expect"
)

type object = map[string]any

func edit(op Op, dotted string, value any) []Edit {
	return []Edit{{op, strings.Split(dotted, "."), value}}
}

// savedAs holds the ways in which editors save a text.
var savedAs = map[string]func(string) string{
	"as it is":     func(text string) string { return text },
	"CRLF":         func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
	"no line feed": func(text string) string { return strings.TrimSuffix(text, "\n") },
	"BOM":          func(text string) string { return "\ufeff" + text },
	"UTF-16LE": func(text string) string {
		return expect.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text))
	},
	"UTF-16BE": func(text string) string {
		return expect.Must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text))
	},
}

type editCase struct {
	before string
	edits  []Edit
	after  string
}

// checkEdits ends each text with a line feed. In JSON, a single quote stands for a double one.
func checkEdits(t *testing.T, syntax Syntax, cases []editCase) {
	for _, c := range cases {
		if syntax != TOML {
			c.before, c.after = strings.ReplaceAll(c.before, "'", `"`), strings.ReplaceAll(c.after, "'", `"`)
		}
		for way, save := range savedAs {
			got, err := syntax.Apply("f", []byte(save(c.before+"\n")), c.edits...)
			if err != nil || string(got) != save(c.after+"\n") {
				t.Errorf("%s, %v in\n%s\ngave %v\n%s\nwant\n%s", way, c.edits, c.before, err, got, c.after)
				break
			}
		}
	}
}

func TestEditsOfJSON(t *testing.T) {
	swap := append(edit(Drop, "a", "x"), edit(Append, "a", "y")...)
	checkEdits(t, JSONC, []editCase{
		{"{}", edit(Append, "p.deny", "a<b>&é"), "{\n  'p': {\n    'deny': [\n      'a<b>&é'\n    ]\n  }\n}"},
		{"{\n\t'z': 1\n}", edit(Put, "a.b", true), "{\n\t'z': 1,\n\t'a': {\n\t\t'b': true\n\t}\n}"},
		{"{\n    'a': []\n}", edit(Append, "a", 1), "{\n    'a': [\n        1\n    ]\n}"},
		{"{\n  'a': ['x'],\n  'b': []\n}", edit(Append, "b", "y"), "{\n  'a': ['x'],\n  'b': ['y']\n}"},
		{"{\n  'a': ['x']\n}", edit(Append, "b", "y"), "{\n  'a': ['x'],\n  'b': ['y']\n}"},
		{"{\n  'a': [ 'x' ]\n}", edit(Append, "a", "y"), "{\n  'a': [ 'x', 'y' ]\n}"},
		{"{'a':1}", edit(Put, "b.c", []string{"x", "y"}), "{'a':1,'b':{'c':['x','y']}}"},
		{"{ 'a': 1 }", edit(Put, "b.c", nil), "{ 'a': 1, 'b': { 'c': null } }"},
		{"{\n  'a': 1 // one\n}", edit(Put, "b", 2), "{\n  'a': 1, // one\n  'b': 2\n}"},
		{"{\n  'a': 1, // one\n}", edit(Append, "b", 2), "{\n  'a': 1, // one\n  'b': [\n    2,\n  ],\n}"},
		{"{\n  'a': [\n    // none\n  ]\n}", edit(Append, "a", 2), "{\n  'a': [\n    // none\n    2\n  ]\n}"},
		{"{ 'a': 1\n, 'b': 2\n}", edit(Put, "c", 3), "{ 'a': 1\n, 'b': 2\n, 'c': 3\n}"},
		{"{ 'a': 1\n, 'b': 2\n, 'c': 3\n}", edit(Delete, "b", nil), "{ 'a': 1\n, 'c': 3\n}"},
		{"{\n 'a': [\n  {'z': 1, 'b': 2}\n ]\n}", edit(Append, "a", object{"b": 3, "z": 4}),
			"{\n 'a': [\n  {'z': 1, 'b': 2},\n  {'z': 4, 'b': 3}\n ]\n}"},
		{"{'a' : /* c */ 1.50, 'b': 1e3} // end", edit(Put, "a", "x"), "{'a' : /* c */ 'x', 'b': 1e3} // end"},
		{"{'a': 'ask'}", edit(Put, "a.b", "deny"), "{'a': {'b': 'deny'}}"},
		{"{'a': {'z': 1, /* c */ 'y': 2, 'x': 3}}", edit(Put, "a", object{"y": 2, "z": 4}), "{'a': {'z': 4, /* c */ 'y': 2}}"},
		{"{'a': [1, /* c */ 2, 3]}", edit(Put, "a", []any{1, 2, 4}), "{'a': [1, /* c */ 2, 4]}"},
		{"{\n 'a': [1, 2]\n}", edit(Put, "a", []any{2, 1}), "{\n 'a': [2, 1]\n}"},
		{`{'a': ['\u0078', 1]}`, append(edit(Append, "a", "x"), edit(Append, "a", 1)...), `{'a': ['\u0078', 1]}`},
		{"{'a': ['x', 'y', 'x', 1, '1']}", append(edit(Drop, "a", "x"), edit(Drop, "a", 1)...), "{'a': ['y', '1']}"},
		{"{\n  'a': 1, // one\n  'b': 2\n}", edit(Delete, "b", nil), "{\n  'a': 1 // one\n}"},
		{"{\n  'a': 1,\n  'b': 2,\n}", edit(Delete, "b", nil), "{\n  'a': 1,\n}"},
		{"{\n  // why\n  'a': 1, // one\n  'b': 2\n}", edit(Delete, "a", nil), "{\n  // why\n  // one\n  'b': 2\n}"},
		{"{\n  'a': {\n    'b': 1\n  }\n}", edit(Delete, "a.b", nil), "{\n  'a': {}\n}"},
		{"{\n  'a': ['x']\n}", swap, "{\n  'a': ['y']\n}"},
		{"{\n  'b': [1],\n  'a': [\n    'x'\n  ]\n}", swap, "{\n  'b': [1],\n  'a': [\n    'y'\n  ]\n}"},
		{"{'a': [1], 'b': 0, 'a': [2]}", edit(Append, "a", 1), "{'a': [1], 'b': 0, 'a': [2, 1]}"},
		{`{'a': 1, 'b': 0, '\u0061': 2}`, edit(Delete, "a", nil), "{'b': 0}"},
		{"{'a': 1}", append(edit(Delete, "a.b", nil), edit(Drop, "a", 1)...), "{'a': 1}"},
	})
}

func TestEditsOfTOML(t *testing.T) {
	rules := "[[r]]\nz = 1\n\n[r.sub]\nk = 1\n\n[[r]]\nz = 2\na = 2\n\n[t]"
	checkEdits(t, TOML, []editCase{
		{"a   = 'x' # why", edit(Put, "a", "y"), "a   = 'y' # why"},
		{"a = 'x'", edit(Put, "a", "it's\x7f"), `a = "it's\u007f"`},
		{"a = \"\"\"\n[t]\n\"\"\"\nn = nan\n\n[t]", edit(Put, "b", 1), "a = \"\"\"\n[t]\n\"\"\"\nn = nan\nb = 1\n\n[t]"},
		{"# file\n\n# table\n[t]", edit(Put, "a", 1), "# file\n\na = 1\n\n# table\n[t]"},
		{"#:schema x\n[t]", edit(Put, "a", 1), "#:schema x\na = 1\n\n[t]"},
		{"# only", edit(Put, "a", 1.5), "# only\na = 1.5"},
		{"[t]\n  a=1 # one\n\n# next\n[u]", edit(Append, "t.b c", "x"), "[t]\n  a=1 # one\n  \"b c\"=[\"x\"]\n\n# next\n[u]"},
		{"[ 't' ] # c\n[u]", edit(Put, "t.a", true), "[ 't' ] # c\na = true\n[u]"},
		{"t.a = 1\nz = 2", edit(Put, "t.b", 2), "t.a = 1\nt.b = 2\nz = 2"},
		{"[t.u]\na = 1", edit(Put, "t.b", 2), "[t.u]\na = 1\n\n[t]\nb = 2"},
		{"a = 1", edit(Put, "t./x y", object{"k": 1, "u": object{}}), "a = 1\n\n[t.\"/x y\"]\nk = 1\n\n[t.\"/x y\".u]"},
		{"t = 1\na = 1", edit(Put, "t", object{"k": 1}), "a = 1\n\n[t]\nk = 1"},
		{"a = 1\n\n[t]\nk = 1", edit(Put, "t", 2), "a = 1\nt = 2"},
		{"t = { a.b = 1 }", append(edit(Put, "t.a.c", 2), edit(Put, "t.d.e", 3)...), "t = { a.b = 1, a.c = 2, d = { e = 3 } }"},
		{"t = { a = 1, b = 2 }", edit(Delete, "t.b", nil), "t = { a = 1 }"},
		{"t = { a.b = 1 }", edit(Delete, "t.a.b", nil), "t = { a = {} }"},
		{"t.a = 1 # c\nz = 2", edit(Delete, "t.a", nil), "t = {} # c\nz = 2"},
		{"[t]\na = 1", edit(Delete, "t.a", nil), "[t]"},
		{"[t.a]\nk = 1\n\n[t.a.b]\n\n[u]", edit(Delete, "t.a", nil), "[t]\n\n[u]"},
		{"a = 1\n\n[t]\nk = 1\n\n# next\n[u]", edit(Delete, "t", nil), "a = 1\n\n# next\n[u]"},
		{"a = [\n    'x', # ] one\n]", edit(Append, "a", "y"), "a = [\n    'x', # ] one\n    'y',\n]"},
		{"a = [\n  [1], # one\n  [2] # two\n]", edit(Drop, "a", []any{2}), "a = [\n  [1] # one\n  # two\n]"},
		{"a = [\n  1,\n]", edit(Append, "b", 2), "a = [\n  1,\n]\nb = [\n  2,\n]"},
		{"a = [{k = 1}]", edit(Append, "a", object{"k": 2}), "a = [{k = 1}, {k = 2}]"},
		{rules, edit(Append, "r", object{"a": 3, "z": 3}), strings.Replace(rules, "[t]", "[[r]]\nz = 3\na = 3\n\n[t]", 1)},
		{rules, edit(Drop, "r", object{"z": 1, "sub": object{"k": 1}}), "[[r]]\nz = 2\na = 2\n\n[t]"},
		{"[[r]]\nz = 1", edit(Drop, "r", object{"z": 1}), "r = []"},
		{"[[r]]\nz = 1", append(edit(Drop, "r", object{"z": 1}), edit(Append, "r", object{"z": 2})...), "[[r]]\nz = 2"},
		{"a = 1", edit(Append, "h.pre", object{"run": []any{object{"k": 1}}}), "a = 1\n\n[[h.pre]]\n\n[[h.pre.run]]\nk = 1"},
	})
}

func TestEditsOfANewFile(t *testing.T) {
	for syntax, want := range map[Syntax]string{JSON: "{\n  \"a\": {\n    \"b\": 1\n  }\n}\n", TOML: "[a]\nb = 1\n"} {
		for _, blank := range []string{"", " \n"} {
			expect.Equal(t, "new", string(expect.Must(syntax.Apply("f", []byte(blank), edit(Put, "a.b", 1)...))), want)
			expect.Equal(t, "unchanged", string(expect.Must(syntax.Apply("f", []byte(blank), edit(Delete, "a", nil)...))), blank)
		}
	}
}

func TestEditsThatCannotBeMade(t *testing.T) {
	for _, c := range []struct {
		syntax Syntax
		text   string
		edits  []Edit
		want   string
	}{
		{YAML, "a: 1", edit(Put, "a", 2), "f: a file in YAML"},
		{JSON, "{\n// c\n}", edit(Put, "a", 2), "f:2: not valid JSON"},
		{JSON, "\xff\xfe{\x00}\x00\n", edit(Put, "a", 2), "half a character"},
		{JSON, "{}", []Edit{{Op: Delete}}, "names no key"},
		{JSON, "{}", edit(Put, strings.Repeat("a.", 40)+"a", 1), "by hand"},
		{TOML, "", edit(Put, "a", object{"b": nil}), `f: cannot change "a": TOML has no null`},
	} {
		_, err := c.syntax.Apply("f", []byte(c.text), c.edits...)
		expect.ErrorWith(t, err, c.want)
	}
}

// A scribbler writes files in any layout. Each comment has a number of its own.
type scribbler struct {
	*rapid.T
	syntax   Syntax
	comments int
}

func (s *scribbler) pick(from ...string) string { return rapid.SampledFrom(from).Draw(s.T, "") }

func (s *scribbler) comment(form string) string {
	s.comments++
	return strings.Replace(form, "@", fmt.Sprintf("note%d, ]}\"", s.comments), 1)
}

func (s *scribbler) gap() string {
	if s.syntax == TOML {
		return s.comment(s.pick("", " ", "\n", "\n\t", " # @\n  "))
	}
	return s.comment(s.pick("", " ", "\n", "\n\t", " // @\n  ", "/* @ */", " /* @\n, */ "))
}

func (s *scribbler) key() string { return s.pick("a", "b", "c.d é") }

func (s *scribbler) value(depth int) any {
	items, members := []any{}, object{}
	switch kind := rapid.IntRange(0, min(depth, 1)*2).Draw(s.T, "kind"); kind {
	case 0:
		return rapid.SampledFrom([]any{1, true, "x", "# // ' \" \\ \n ],"}).Draw(s.T, "scalar")
	case 1:
		for range rapid.IntRange(0, 3).Draw(s.T, "items") {
			items = append(items, s.value(depth-1))
		}
		return items
	}
	for range rapid.IntRange(0, 3).Draw(s.T, "members") {
		members[s.key()] = s.value(depth - 1)
	}
	return members
}

// members returns each member with its key, which in TOML may be dotted.
func (s *scribbler) members(prefix string, members []*Node) (written []string) {
	for _, m := range members {
		switch key := prefix + asJSON(m.Key); {
		case s.syntax != TOML:
			written = append(written, key+s.pick(":", ": ", " :\n")+s.inline(m))
		case len(m.Members()) > 0 && s.pick("dotted", "") != "":
			written = append(written, s.members(key+".", m.Members())...)
		default:
			written = append(written, key+s.pick("=", " = ")+s.inline(m))
		}
	}
	return written
}

func (s *scribbler) inline(n *Node) string {
	if n.Kind == Scalar {
		return asJSON(n.Value)
	}
	parts := s.members("", n.Members())
	for _, item := range n.Items() {
		parts = append(parts, s.inline(item))
	}
	text := s.gap()
	for i, part := range parts {
		if text += part + s.gap(); i < len(parts)-1 || s.pick("", ",") != "" {
			text += "," + s.gap()
		}
	}
	return fmt.Sprintf(map[Kind]string{List: "[%s]", Object: "{%s}"}[n.Kind], text)
}

func (s *scribbler) table(prefix string, n *Node) string {
	var lines, below string
	for _, m := range n.Members() {
		switch key := prefix + asJSON(m.Key); {
		case !needsHeading(m) || s.pick("heading", "") == "":
			for _, line := range s.members("", []*Node{m}) {
				lines += line + s.gap() + "\n"
			}
		case m.Is(Object):
			body := s.table(key+".", m)
			if !strings.HasPrefix(body, "[") {
				body = "[" + key + "]" + s.gap() + "\n" + body
			}
			below += body
		default:
			for _, item := range m.Items() {
				below += "[[" + key + "]]\n" + s.table(key+".", item)
			}
		}
	}
	return lines + below
}

// Apply checks the values itself, so no error means that they are right. A failure prints its seed, for -rapid.seed.
func TestEditsOfAnyLayout(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := &scribbler{T: t, syntax: rapid.SampledFrom([]Syntax{JSONC, TOML}).Draw(t, "syntax")}
		root := New(object{"a": s.value(3), "b": s.value(3), "keep": 0})
		text := s.table("", root)
		if s.syntax != TOML {
			text = s.inline(root) + s.gap() + "\n"
		}
		for range 8 {
			e := Edit{Op: Op(rapid.IntRange(0, 3).Draw(t, "op")), Value: s.value(2)}
			for range rapid.IntRange(1, 3).Draw(t, "keys") {
				e.Keys = append(e.Keys, s.key())
			}
			old := expect.Must(s.syntax.Read("f", []byte(text))).Get(e.Keys...)
			if items := old.Items(); e.Op == Drop && len(items) > 0 {
				e.Value = rapid.SampledFrom(items).Draw(t, "item").Plain()
			}
			text = checkEdit(s, text, e)
		}
	})
}

func checkEdit(s *scribbler, before string, e Edit) string {
	apply := func(text string) string {
		after, err := s.syntax.Apply("f", []byte(text), e)
		if err != nil {
			s.Fatalf("%v in\n%s\n%v", e, text, err)
		}
		return string(after)
	}
	after := apply(before)
	must := func(holds bool, what string) {
		if !holds {
			s.Fatalf("%s: %v in\n%s\ngave\n%s", what, e, before, after)
		}
	}
	must(apply(after) == after, "twice is not as once")
	save := savedAs[s.pick("CRLF", "BOM", "UTF-16LE")]
	must(apply(save(before)) == save(after), "the way of saving matters")

	// Unless a list or an object goes, no comment does. An edit that only adds leaves every other character too.
	old, depth := expect.Must(s.syntax.Read("f", []byte(before))), 0
	for ; depth < len(e.Keys) && old.Is(Object); depth++ {
		old = old.Get(e.Keys[depth])
	}
	value, whole := New(e.Value), depth == len(e.Keys)
	appends := e.Op == Append && whole && len(old.Items()) > 0 && (value.Is(Object) || !needsHeading(old))
	if old == nil || appends || old.Is(Scalar) || e.Op == Drop && value.Is(Scalar) {
		notes := regexp.MustCompile(`note\d+`)
		must(fmt.Sprint(notes.FindAllString(before, -1)) == fmt.Sprint(notes.FindAllString(after, -1)), "a comment is lost")
	}
	if old == nil || appends {
		rest := after
		for _, c := range strings.ReplaceAll(before, " ", "") {
			var found bool
			_, rest, found = strings.Cut(rest, string(c))
			must(found, "a character is lost")
		}
	}
	return after
}
