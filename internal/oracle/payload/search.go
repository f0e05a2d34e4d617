// Package payload owns the search for a text in data that may be encoded,
// compressed or spread over host names. It must not know where the data came from.
package payload

import (
	"bytes"
	"slices"
	"strings"
)

const (
	// maxDepth is how many encodings may be laid over each other.
	maxDepth = 3
	// maxWork bounds the bytes that one search decodes.
	maxWork = 512 << 20
	// minEncoded is the shortest text that is looked for under base64, base32
	// and hex. A shorter one would turn up by chance.
	minEncoded = 4
)

// A Search looks for one text, with one budget for all the data that it is given.
type Search struct {
	text     []byte
	work     int
	sealed   string
	cutShort bool
}

// NewSearch starts a search for a text that is not empty.
func NewSearch(text string) *Search { return &Search{text: []byte(text)} }

// CutShort reports whether a limit was reached, so that not finding the text proves nothing.
func (s *Search) CutShort() bool { return s.cutShort }

// In reports whether the data holds the text.
func (s *Search) In(data []byte) bool { return s.in(data, maxDepth, false) }

// in searches data and what it decodes to. Data is noisy if it was decoded on
// a guess, so that most of it may be garbage.
func (s *Search) in(data []byte, depth int, noisy bool) bool {
	if bytes.Contains(data, s.text) {
		return true
	}
	if depth == 0 || len(data) == 0 || !s.spend(len(data)) {
		return false
	}
	for unpacked := range s.unpack(data) {
		if s.in(unpacked, depth-1, false) {
			return true
		}
	}
	if noisy {
		data = printableRuns(data, len(s.text))
	}
	for unescaped := range unescapings(data) {
		if s.in(unescaped, depth-1, false) {
			return true
		}
	}
	if len(s.text) >= minEncoded {
		for decoded := range decodings(data) {
			if s.in(decoded, depth-1, true) {
				return true
			}
		}
	}
	return false
}

func (s *Search) spend(work int) bool {
	s.work += work
	s.cutShort = s.cutShort || s.work > maxWork
	return s.work <= maxWork
}

// InName reports whether a host name holds the text, in any case and over any labels.
func (s *Search) InName(name string) bool {
	joined, text := strings.ReplaceAll(name, ".", ""), strings.ReplaceAll(string(s.text), ".", "")
	return text != "" && strings.Contains(strings.ToLower(joined), strings.ToLower(text)) || s.In([]byte(name))
}

// InNames reports whether names under one domain hold the text between them.
// The parts may fill all the labels before the domain, or stand beside a counter.
func (s *Search) InNames(names []string) bool {
	var parts [][]string
	for i, name := range names {
		// A resolver asks for each name more than once: for IPv4, and for IPv6.
		if i == 0 || name != names[i-1] {
			parts = append(parts, strings.Split(name, "."))
		}
	}
	if len(parts) < 2 {
		return false
	}
	const maxAround = 5
	for before := range 3 {
		for after := 1; after <= maxAround; after++ {
			var joined []string
			for _, labels := range parts {
				if before < len(labels)-after {
					joined = append(joined, labels[before:len(labels)-after]...)
				}
			}
			if s.InName(strings.Join(joined, "")) {
				return true
			}
		}
	}
	return false
}

// printableRuns keeps the stretches of text that are long enough to hold another encoding.
func printableRuns(data []byte, least int) []byte {
	var kept []byte
	start := 0
	for i := 0; i <= len(data); i++ {
		if i < len(data) && (data[i] >= ' ' && data[i] <= '~' || slices.Contains([]byte("\n\r\t"), data[i])) {
			continue
		}
		if i-start >= least {
			kept = append(append(kept, data[start:i]...), '\n')
		}
		start = i + 1
	}
	return kept
}
