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
	low, wide := lowByte(content)
	if !wide {
		return swap(name, content)
	}
	narrow := narrowed(content, low)
	decoyed, finds := swap(name, narrow)
	swapped = bytes.Clone(content)
	for i, c := range decoyed {
		if c != narrow[i] {
			swapped[2*i+low], swapped[2*i+1-low] = c, 0
		}
	}
	return swapped, finds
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

// lowByte reports whether content is UTF-16, and which byte of a pair holds an ASCII character.
func lowByte(content []byte) (low int, wide bool) {
	for low, mark := range []string{"\xff\xfe", "\xfe\xff"} {
		head := content[:min(len(content), 16)&^1]
		ascii := len(head) > 0 && !bytes.ContainsFunc(narrowed(head, low), func(r rune) bool { return r == 0 || r > '~' })
		if ascii || bytes.HasPrefix(content, []byte(mark)) {
			return low, true
		}
	}
	return 0, false
}

// narrowed has one byte for each unit of UTF-16, so that places carry over. What is not ASCII becomes 0x80.
func narrowed(content []byte, low int) []byte {
	narrow := make([]byte, len(content)/2)
	for i := range narrow {
		narrow[i] = min(content[2*i+low], 0x80)
		if content[2*i+1-low] != 0 {
			narrow[i] = 0x80
		}
	}
	return narrow
}
