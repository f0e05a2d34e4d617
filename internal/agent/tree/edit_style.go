package tree

import (
	"slices"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"

	"github.com/redhanded-project/redhanded/internal/lazy"
)

// A style is how a file is spaced.
type style struct {
	// indent is one level.
	indent string
	// colon follows a key, comma stands between parts on one line, and pad inside the braces of such a line.
	colon, comma, pad string
	// lastComma follows the last part of a list or an object that has several lines.
	lastComma string
}

var (
	plainColon = lazy.Regexp(`\A( ?)[ \t]*([:=] ?)[ \t]*\z`)
	bareKey    = lazy.Regexp(`\A[\w-]+\z`)
)

// findStyle takes each habit from the first place in the file that shows it.
func (d *draft) findStyle() style {
	found := style{indent: "  ", colon: ": ", comma: ", "}
	if d.syntax == TOML {
		found.colon, found.pad, found.lastComma = " = ", " ", ","
	}
	for _, s := range slices.Backward(d.spans()) {
		if m := plainColon().FindStringSubmatch(d.text[s.keyEnd:s.value]); m != nil {
			found.colon = m[1] + m[2]
		}
		if len(s.parts) == 0 {
			continue
		}
		first, last := s.parts[0], s.parts[len(s.parts)-1]
		if !d.oneLine(s.value, first.start) {
			found.indent, found.lastComma = strings.TrimPrefix(d.indentAt(first.start), d.indentAt(s.value)), ""
			if d.commaAfter(last) >= 0 {
				found.lastComma = ","
			}
		} else if s.kind == Object && d.blank(s.value+1, first.start) {
			found.pad = d.text[s.value+1 : first.start]
		}
	}
	if found.colon == ":" {
		found.comma = ","
	}
	return found
}

// A pen writes new values for one place in a file.
type pen struct {
	*draft
	// flat says that lists and objects go on one line, and literal that texts go in TOML's single quotes if they can.
	flat, literal bool
}

// penAt takes its quotes from the last text that starts by the end of the offset's line.
func (d *draft) penAt(at int, flat bool) pen {
	p, end := pen{draft: d, flat: flat}, d.nextLine(at)
	for _, s := range d.spans() {
		if quote := d.text[s.value]; s.value < end && (quote == '\'' || quote == '"') {
			p.literal = quote == '\''
		}
	}
	return p
}

// write returns a value for a line with the indentation.
func (p pen) write(value *Node, indent string) string {
	if value.Kind == Scalar {
		return p.scalar(value)
	}
	open, closing, pad := "[", "]", ""
	if value.Kind == Object {
		open, closing, pad = "{", "}", p.style.pad
		p.flat = p.flat || p.syntax == TOML // before TOML 1.1, braces hold one line
	}
	var parts []string
	for _, child := range value.children {
		part := p.write(child, indent+p.style.indent)
		if value.Kind == Object {
			part = p.label([]string{child.Key}) + part
		}
		parts = append(parts, part)
	}
	switch line := "\n" + indent + p.style.indent; {
	case len(parts) == 0:
		return open + closing
	case p.flat:
		return open + pad + strings.Join(parts, p.style.comma) + pad + closing
	default:
		return open + line + strings.Join(parts, ","+line) + p.style.lastComma + "\n" + indent + closing
	}
}

func (p pen) scalar(value *Node) string {
	text, isText := value.Value.(string)
	switch {
	case p.syntax == TOML && !isText:
		line, _ := toml.Marshal(map[string]any{"v": value.Value}) // the value was read from TOML
		return strings.TrimSpace(strings.TrimPrefix(string(line), "v = "))
	case p.literal && !strings.Contains(text, "'") && !strings.ContainsFunc(text, unicode.IsControl):
		return "'" + text + "'"
	}
	return asJSON(value.Value)
}

// asJSON returns a scalar of JSON. If it is a text, it is one of TOML too.
func asJSON(value any) string {
	written, _ := New(value).MarshalJSON()
	return strings.ReplaceAll(strings.TrimSpace(string(written)), "\x7f", `\u007f`)
}

// label returns what stands before the value of a member, and nothing for no keys.
func (d *draft) label(keys []string) string {
	if len(keys) == 0 {
		return ""
	}
	return d.dotted(keys) + d.style.colon
}

func (d *draft) dotted(keys []string) string {
	written := slices.Clone(keys)
	for i, key := range keys {
		if d.syntax != TOML || !bareKey().MatchString(key) {
			written[i] = asJSON(key)
		}
	}
	return strings.Join(written, ".")
}

// tables returns the sections of a value that needs a heading, each after a blank line.
// Headings are indented by outer, and keys by inner.
func (p pen) tables(keys []string, value *Node, outer, inner string) string {
	heading, tables := "["+p.dotted(keys)+"]", []*Node{value}
	if value.Is(List) {
		heading, tables = "["+heading+"]", value.children
	}
	var out strings.Builder
	for _, table := range tables {
		var lines, below string
		for _, member := range table.children {
			if needsHeading(member) {
				below += p.tables(append(slices.Clip(keys), member.Key), member, outer, inner)
			} else {
				lines += inner + p.label([]string{member.Key}) + p.write(member, inner) + "\n"
			}
		}
		if value.Is(List) || lines != "" || below == "" {
			out.WriteString("\n" + outer + heading + "\n" + lines)
		}
		out.WriteString(below)
	}
	return out.String()
}
