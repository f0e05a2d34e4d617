// Package secret finds the credentials in a file of the user's, and swaps each
// for a decoy. It must not know what the file is for, and it keeps no value.
package secret

import (
	"bytes"
	"cmp"
	"slices"
)

// A Find says where a secret was. It never holds the value.
type Find struct {
	Line int
	Kind string
}

// A span is the place of a secret in a text.
type span struct {
	start, end int
	kind       string
}

// Swap replaces each secret with its decoy, wherever in the file the value stands. The name is the
// file's path, with slashes. The result is as long as the content, which is not changed, and has the
// same lines. There is one find for a line at most, and none for a decoy. Swap is safe for concurrent use.
func Swap(name string, content []byte) (swapped []byte, finds []Find) {
	if low, wide := lowByte(content); wide {
		content, finds = swapWide(name, content, low)
	}
	swapped, more := swapMixed(name, content)
	finds = append(finds, more...)
	slices.SortStableFunc(finds, func(a, b Find) int { return cmp.Compare(a.Line, b.Line) })
	return swapped, slices.CompactFunc(finds, func(a, b Find) bool { return a.Line == b.Line })
}

func swap(name string, content []byte) (swapped []byte, finds []Find) {
	text := string(content)
	spans := detect(newFile(name, text))
	if len(spans) == 0 {
		return content, nil
	}
	swapped = bytes.Clone(content)
	line, counted, keyEnd := 1, 0, -1
	for _, s := range merged(append(spans, repeats(text, spans)...)) {
		value := text[s.start:s.end]
		decoy := Decoy(value)
		if s.kind == kindPrivateKey {
			decoy = filler(value)
		}
		if decoy == value {
			continue
		}
		copy(swapped[s.start:], decoy)
		line += bytes.Count(content[counted:s.start], []byte("\n"))
		counted = s.start
		// The lines of one private key are one find.
		continues := s.kind == kindPrivateKey && keyEnd >= 0 && s.start-keyEnd < len("-----END PRIVATE KEY-----")
		if !continues && (len(finds) == 0 || finds[len(finds)-1].Line != line) {
			finds = append(finds, Find{line, s.kind})
		}
		if s.kind == kindPrivateKey {
			keyEnd = s.end
		}
	}
	return swapped, finds
}

// repeats returns every place of the values that were found. A short value counts only as a whole
// word, and a very short one only if it is no word of the language.
func repeats(text string, spans []span) (all []span) {
	const shortest, short, long = 4, 6, 8
	kinds, lengths := map[string]string{}, map[string][]int{}
	for _, s := range spans {
		value := text[s.start:s.end]
		if kinds[value] == "" && (len(value) >= short || len(value) >= shortest && isUnwordly(value)) {
			kinds[value] = s.kind
			if head := value[:shortest]; !slices.Contains(lengths[head], len(value)) {
				lengths[head] = append(lengths[head], len(value))
			}
		}
	}
	for at := 0; at+shortest <= len(text); at++ {
		for _, length := range lengths[text[at:at+shortest]] {
			end := at + length
			if end > len(text) || kinds[text[at:end]] == "" {
				continue
			}
			if length >= long || (at == 0 || !isAlnum(text[at-1])) && (end == len(text) || !isAlnum(text[end])) {
				all = append(all, span{at, end, kinds[text[at:end]]})
			}
		}
	}
	return all
}

// merged sorts spans and joins those that overlap.
func merged(spans []span) (joined []span) {
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	for _, s := range spans {
		if len(joined) == 0 || s.start >= joined[len(joined)-1].end {
			joined = append(joined, s)
			continue
		}
		last := &joined[len(joined)-1]
		last.end = max(last.end, s.end)
		if s.kind == kindPrivateKey {
			last.kind = s.kind
		}
	}
	return joined
}
