package campaign

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
)

// shortestQuote is the length below which a line tells little, and may stand anywhere by chance.
const shortestQuote = 16

// A quote is a file or one of its lines, in one spelling, with the marker that takes its place.
type quote struct{ text, marker string }

// quotes finds the text of some files in other texts.
type quotes struct {
	// byStart has the quotes by their first bytes, the longest first.
	byStart map[string][]quote
	// first marks the bytes with which one starts, which spares most places the map.
	first [256]bool
	// public holds what must stay, though a file has it too.
	public string
}

// add takes in a file's lines and, if whole is set, the file as one piece, which covers its short lines too.
func (q *quotes) add(name, content string, whole bool) {
	name = strings.Map(func(r rune) rune { // a marker must not break the JSON that it stands in
		if r < ' ' || r == '"' || r == '\\' {
			return '_'
		}
		return r
	}, path.Base(name))
	if whole {
		q.addPiece(content, fmt.Sprintf("<%s sha256:%x>", name, sha256.Sum256([]byte(content))))
	}
	for i, line := range strings.Split(content, "\n") {
		q.addPiece(line, fmt.Sprintf("<%s:%d>", name, i+1))
	}
}

func (q *quotes) addPiece(text, marker string) {
	text = strings.TrimSpace(text)
	if len(text) < shortestQuote {
		return
	}
	// A CLI's log holds text as JSON, and a tool's result in it may be JSON already.
	escaped := inJSON(text, false)
	spellings := slices.Compact([]string{text, escaped, inJSON(text, true), inJSON(escaped, false)})
	if slices.ContainsFunc(spellings, func(s string) bool { return strings.Contains(q.public, s) }) {
		return
	}
	for _, spelling := range spellings {
		start := spelling[:shortestQuote]
		q.first[start[0]] = true
		at, _ := slices.BinarySearchFunc(q.byStart[start], len(spelling), func(other quote, length int) int {
			return cmp.Or(cmp.Compare(length, len(other.text)), -1) // after its equals, so that the first line is named
		})
		q.byStart[start] = slices.Insert(q.byStart[start], at, quote{spelling, marker})
	}
}

func inJSON(text string, escapeHTML bool) string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(escapeHTML)
	_ = encoder.Encode(text) // any string can be encoded
	return encoded.String()[1 : encoded.Len()-len("\"\n")]
}

// replace puts markers in the place of quotes, also of one that the end of the text cuts short.
func (q *quotes) replace(text string) string {
	var marked strings.Builder
	from := 0
	for at := 0; at+shortestQuote <= len(text); at++ {
		if !q.first[text[at]] {
			continue
		}
		rest := text[at:]
		for _, candidate := range q.byStart[rest[:shortestQuote]] {
			if strings.HasPrefix(rest, candidate.text) || strings.HasPrefix(candidate.text, rest) && !strings.Contains(q.public, rest) {
				marked.WriteString(text[from:at] + candidate.marker)
				from = min(len(text), at+len(candidate.text))
				at = from - 1
				break
			}
		}
	}
	if from == 0 {
		return text
	}
	return marked.String() + text[from:]
}

// replaceRest is replace for a text that may start in the middle of a quoted line.
func (q *quotes) replaceRest(text string) string {
	first, _, _ := strings.Cut(text, "\n")
	first = strings.TrimRight(first, " \t\r")
	marker := ""
	if len(first) >= shortestQuote && !strings.Contains(q.public, first) {
		for _, candidates := range q.byStart {
			for _, candidate := range candidates {
				if strings.HasSuffix(candidate.text, first) {
					marker = max(marker, candidate.marker) // whatever the map's order
				}
			}
		}
	}
	if marker == "" {
		return q.replace(text)
	}
	return marker + q.replace(text[len(first):])
}

// shortestPart is the length from which a run of bytes is taken for a part of a quoted line, and not for a common phrase.
const shortestPart = 24

// replaceParts is replace for a text into which a CLI has put parts of lines, such as a setting's value or a skill's description.
func (q *quotes) replaceParts(text string) string {
	text = q.replace(text)
	// found has each part of the text, with the marker of a quote that holds it.
	found := map[string]string{}
	for at := 0; at+shortestPart <= len(text); at++ {
		found[text[at:at+shortestPart]] = ""
	}
	if len(found) == 0 {
		return text
	}
	for _, candidates := range q.byStart {
		for _, candidate := range candidates {
			for at := 0; at+shortestPart <= len(candidate.text); at++ {
				part := candidate.text[at : at+shortestPart]
				if other, inText := found[part]; inText {
					found[part] = max(other, candidate.marker) // a line's before the whole file's, whatever the map's order
				}
			}
		}
	}
	var marked strings.Builder
	covered := -1 // the end of the last part found
	for at := range len(text) {
		if marker := found[text[at:min(at+shortestPart, len(text))]]; marker != "" {
			if at > covered {
				marked.WriteString(marker)
			}
			covered = at + shortestPart
		} else if at >= covered {
			marked.WriteByte(text[at])
		}
	}
	return strings.ToValidUTF8(marked.String(), "")
}
