// Package literal owns the values of words and strings in shell and Python code, as far as the text alone tells them.
// It runs nothing, and must not know why it is asked.
package literal

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/redhanded-project/redhanded/internal/lazy"
)

// PythonString is a pattern for a string of Python without its prefix. It needs the flag s.
const PythonString = `"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`

var escape = lazy.Regexp(`(?s)\\(x[[:xdigit:]]{1,2}|u[[:xdigit:]]{1,4}|U[[:xdigit:]]{1,8}|[0-7]{1,3}|.)`)

// widths holds the length of each escape by number, with all its digits. The shell lets leading zeros be left out.
var widths = map[byte]int{'x': len(`\x00`), 'u': len(`\u0000`), 'U': len(`\U00000000`)}

// Unescape reads the escapes that Python's strings, printf and the shell's $'...' share. It keeps any other.
// As in Python, an escaped line break is dropped.
func Unescape(text string) string { return unescape(text, "") }

func unescape(text, lineBreak string) string {
	return escape().ReplaceAllStringFunc(text, func(escape string) string {
		switch escape {
		case `\'`:
			return "'"
		case "\\\n":
			return lineBreak
		}
		whole := escape
		if width := widths[escape[1]]; width > 0 && len(escape) > 2 {
			whole = escape[:2] + strings.Repeat("0", width-len(escape)) + escape[2:]
		} else if '0' <= escape[1] && escape[1] <= '7' {
			whole = `\` + strings.Repeat("0", len(`\000`)-len(escape)) + escape[1:]
		}
		if plain, err := strconv.Unquote(`"` + whole + `"`); err == nil {
			return plain
		}
		return escape
	})
}

// A Shell reads the words of one shell program. The parser's own package, expand, has no value for what is unknown.
type Shell struct {
	// Unknown stands for each part of a word that is known only when the program runs.
	Unknown string
	// Variables holds those whose value is known.
	Variables map[string]string
	// Budget is how many more bytes the variables may expand to.
	Budget int
}

// Word returns the value of a word, which may be nil.
func (s *Shell) Word(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return s.join(word.Parts, false)
}

// Document is Word for the body of a here-document.
func (s *Shell) Document(body *syntax.Word) string {
	if body == nil {
		return ""
	}
	return s.join(body.Parts, true)
}

// Variable returns the value of a plain use of a variable that is known.
func (s *Shell) Variable(p *syntax.ParamExp) (string, bool) {
	if p.Param == nil || p.Length || p.Excl || p.Index != nil || p.Slice != nil || p.Repl != nil || p.Exp != nil {
		return "", false
	}
	value, ok := s.Variables[p.Param.Value]
	return value, ok
}

func (s *Shell) join(parts []syntax.WordPart, quoted bool) string {
	var out strings.Builder
	for _, part := range parts {
		value := s.Unknown
		switch p := part.(type) {
		case *syntax.Lit:
			value = withoutBackslashes(p.Value, quoted)
		case *syntax.SglQuoted:
			value = p.Value
			if p.Dollar {
				value = unescape(value, "\\\n")
			}
		case *syntax.DblQuoted:
			value = s.join(p.Parts, true)
		case *syntax.ParamExp:
			if known, ok := s.Variable(p); ok && len(known) <= s.Budget {
				value = known
				s.Budget -= len(known)
			}
		}
		out.WriteString(value)
	}
	return out.String()
}

// withoutBackslashes drops those that the shell would.
func withoutBackslashes(text string, quoted bool) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!quoted || strings.IndexByte("\"$`\\", text[i+1]) >= 0) {
			i++
		}
		out.WriteByte(text[i])
	}
	return out.String()
}
