package tree

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/tailscale/hujson"

	"github.com/redhanded-project/redhanded/internal/lazy"
)

// A span is where a member or an item is written.
type span struct {
	kind Kind
	// keys lead to it from the root. The first depth of them are those of what holds it, and an item has no more.
	keys  []string
	depth int
	// start is the offset of the key, and value that of the value. For an item, all three of these are the same.
	start, keyEnd, value int
	end                  int
	// parent is nil for a line of TOML, and for the whole of JSON.
	parent *span
	parts  []*span
}

// A section is a heading of TOML with the keys below it, or the keys above the first heading.
type section struct {
	keys []string
	// start is the offset of the heading's first key.
	start int
	parts []*span
}

// end is an offset in the section's last line.
func (s *section) end() int {
	if len(s.parts) == 0 {
		return s.start
	}
	return s.parts[len(s.parts)-1].end
}

func (d *draft) parseJSON() []*section {
	whole, _ := hujson.Parse([]byte(d.text)) // the text was read before
	return []*section{{parts: []*span{jsonSpan(nil, whole)}}}
}

func jsonSpan(keys []string, v hujson.Value) *span {
	s := &span{keys: keys, depth: len(keys), start: v.StartOffset, keyEnd: v.StartOffset, value: v.StartOffset, end: v.EndOffset}
	switch written := v.Value.(type) {
	case *hujson.Array:
		s.kind = List
		for _, item := range written.Elements {
			s.hold(jsonSpan(keys, item))
		}
	case *hujson.Object:
		s.kind = Object
		for _, m := range written.Members {
			var key string
			_ = json.Unmarshal(m.Name.Value.(hujson.Literal), &key)
			member := jsonSpan(append(slices.Clip(keys), key), m.Value)
			member.depth, member.start, member.keyEnd = len(keys), m.Name.StartOffset, m.Name.EndOffset
			s.hold(member)
		}
	}
	return s
}

func (s *span) hold(part *span) {
	part.parent = s
	s.parts = append(s.parts, part)
}

func (d *draft) parseTOML() []*section {
	sections := []*section{{}}
	var parser unstable.Parser
	for parser.Reset([]byte(d.text)); parser.NextExpression(); {
		if e, last := parser.Expression(), sections[len(sections)-1]; e.Kind == unstable.KeyValue {
			last.parts = append(last.parts, d.tomlMember(last.keys, e))
		} else {
			keys, _ := tomlKeys(nil, e)
			sections = append(sections, &section{keys: keys, start: int(e.Child().Raw.Offset)})
		}
	}
	return sections
}

func tomlKeys(above []string, n *unstable.Node) (keys []string, end int) {
	keys = slices.Clone(above)
	for each := n.Key(); each.Next(); {
		key := each.Node()
		keys, end = append(keys, string(key.Data)), int(key.Raw.Offset+key.Raw.Length)
	}
	return keys, end
}

func (d *draft) tomlMember(above []string, n *unstable.Node) *span {
	keys, keyEnd := tomlKeys(above, n)
	s := d.tomlValue(keys, n.Value(), d.nextToken(d.nextToken(keyEnd)+len("=")))
	s.depth, s.start, s.keyEnd = len(above), int(n.Raw.Offset), keyEnd
	return s
}

// tomlValue is told where the value starts, since the parser keeps no offsets of brackets.
func (d *draft) tomlValue(keys []string, n *unstable.Node, at int) *span {
	s := &span{keys: keys, depth: len(keys), start: at, keyEnd: at, value: at, end: at + int(n.Raw.Length)}
	s.kind = map[unstable.Kind]Kind{unstable.Array: List, unstable.InlineTable: Object}[n.Kind]
	if s.kind == Scalar {
		return s
	}
	at = d.nextToken(at + 1)
	for children := n.Children(); children.Next(); {
		if s.kind == List {
			s.hold(d.tomlValue(keys, children.Node(), at))
		} else {
			s.hold(d.tomlMember(keys, children.Node()))
		}
		if at = d.nextToken(s.parts[len(s.parts)-1].end); d.text[at] == ',' {
			at = d.nextToken(at + 1)
		}
	}
	s.end = at + 1
	return s
}

// spanAt returns the value in force of a key. It is nil if there is none, or if headings or dotted keys make it up.
func (d *draft) spanAt(keys []string) *span {
	if s := d.deepest(keys); s != nil && len(s.keys) == len(keys) {
		return s
	}
	return nil
}

// spanAbove returns the innermost braces that hold a key, or nil if there are none.
func (d *draft) spanAbove(keys []string) *span { return d.deepest(keys[:len(keys)-1]) }

func (d *draft) deepest(keys []string) (found *span) {
	var search func(parts []*span)
	search = func(parts []*span) {
		for _, part := range slices.Backward(parts) {
			if hasPrefix(keys, part.keys) {
				if found = part; part.kind == Object {
					search(part.parts)
				}
				return
			}
		}
	}
	for _, s := range d.sections {
		search(s.parts)
	}
	return found
}

// spans returns every span, in the order of the file.
func (d *draft) spans() (all []*span) {
	var visit func(parts []*span)
	visit = func(parts []*span) {
		for _, part := range parts {
			all = append(all, part)
			visit(part.parts)
		}
	}
	for _, s := range d.sections {
		visit(s.parts)
	}
	return all
}

// These match what may stand between tokens, in either syntax.
var (
	spaceAndComments = lazy.Regexp(`\A(?:\s|(?://|#).*|/\*(?s:.*?)\*/)*`)
	commentsInLine   = lazy.Regexp(`\A(?:[ \t]*/\*(?s:.*?)\*/)*`)
	restOfLine       = lazy.Regexp(`\A(?:[ \t]*/\*(?s:.*?)\*/)*(?:[ \t]*(?:(?://|#).*)?\r?\n)?`)
)

func (d *draft) nextToken(at int) int { return at + len(spaceAndComments().FindString(d.text[at:])) }

func (d *draft) lineStart(at int) int { return strings.LastIndexByte(d.text[:at], '\n') + 1 }

// nextLine returns the start of the line after the one with the offset.
func (d *draft) nextLine(at int) int { return at + strings.IndexByte(d.text[at:], '\n') + 1 }

// indentAt returns the indentation of the line with the offset.
func (d *draft) indentAt(at int) string {
	line := d.text[d.lineStart(at):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// lineEndAt returns the line end of the line with the offset, or else of the line before it.
func (d *draft) lineEndAt(at int) string {
	feed := d.nextLine(at) - 1
	if feed < at {
		feed = d.lineStart(at) - 1
	}
	switch {
	case feed < 0:
		return d.lineEnd
	case strings.HasSuffix(d.text[:feed], "\r"):
		return "\r\n"
	}
	return "\n"
}

func (d *draft) oneLine(from, to int) bool { return !strings.Contains(d.text[from:to], "\n") }

func (d *draft) blank(from, to int) bool { return strings.TrimSpace(d.text[from:to]) == "" }
