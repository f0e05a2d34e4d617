// Package payload owns the search for a text in data that may be encoded, compressed, packed or sent in parts. Traffic,
// files, git objects and output are all searched by it. It must not know where the data came from.
package payload

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"
)

const (
	// maxGuesses is how many decodings in a row may be tried with no sign that they were right. One that
	// was right does not count, and leaves less data, so encodings are followed to any depth.
	maxGuesses = 3
	// sureText is a length of printable text that no wrong decoding gives by chance.
	sureText = 24
	// maxArchives is how many compressed streams may lie within each other.
	maxArchives = 8
	// maxWork bounds the bytes that one search reads and decodes.
	maxWork = 512 << 20
	// minEncoded is the shortest text that is looked for under base64, base32
	// and hex. A shorter one would turn up by chance.
	minEncoded = 4
)

// A Search looks for one text, with one budget for all the data that it is given.
type Search struct {
	text []byte
	// spellings holds the text in UTF-8, and in UTF-16 of both byte orders. For a token it also holds base85.
	spellings [][]byte
	// token is nil unless the text has the shape of a canary.
	token *token
	guesser

	work int
	// opaque names a format that was met and could not be opened, and cutShort says that a limit was reached.
	opaque   string
	cutShort bool
}

// NewSearch starts a search for a text that is not empty.
func NewSearch(text string) *Search {
	s := &Search{text: []byte(text), spellings: [][]byte{[]byte(text)}, token: newToken(text)}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		wide, err := unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().Bytes(s.text)
		if err == nil {
			s.spellings = append(s.spellings, wide)
		}
	}
	if s.token != nil {
		s.spellings = append(s.spellings, base85Spellings(s.text)...)
	}
	return s
}

// In reports whether the data holds the text.
func (s *Search) In(data []byte) bool { return s.in(data, layer{}) }

// Allow raises the budget for so many bytes of ordinary data, so that it runs out only on what unpacks to far more.
func (s *Search) Allow(size int) {
	const passes = 16
	s.work -= passes * size
}

// Doubt says why not finding the text proves nothing, in words that follow the name of what was searched.
// It is empty if all the data was searched.
func (s *Search) Doubt() string {
	switch {
	case s.opaque != "":
		return "holds " + s.opaque + " data, which cannot be searched"
	case s.cutShort:
		return "unpacks to more than can be searched"
	}
	return ""
}

// A layer tells how data was got from that which the caller gave.
type layer struct {
	// guesses counts from the innermost archive.
	guesses, archives int
	// noisy says that the data was decoded on a guess, so that most of it may be garbage.
	noisy bool
}

func (l layer) decoded(noisy bool) layer { return layer{l.guesses + 1, l.archives, noisy} }

// in searches data, and all that it unpacks and decodes to.
func (s *Search) in(data []byte, at layer) bool {
	for _, spelling := range s.spellings {
		if bytes.Contains(data, spelling) {
			return true
		}
	}
	if len(data) == 0 || !s.spend(len(data)) {
		return false
	}
	s.noteOpaque(data)
	for unpacked := range s.unpack(data, at) {
		if s.inUnpacked(unpacked, at) {
			return true
		}
	}
	if at.guesses < maxGuesses && hasWideText(data) && s.in(bytes.ReplaceAll(data, []byte{0}, nil), at.decoded(at.noisy)) {
		return true
	}
	if at.noisy {
		data = printableRuns(data, len(s.text))
		if len(printableRuns(data, sureText)) > 0 {
			at.guesses--
		}
	}
	if s.token != nil && s.token.disguisedIn(data) {
		return true
	}
	return at.guesses < maxGuesses && s.inDecoded(data, at)
}

func (s *Search) inUnpacked(data []byte, from layer) bool {
	if from.archives == maxArchives {
		s.cutShort = true
		return false
	}
	return s.in(data, layer{archives: from.archives + 1})
}

func (s *Search) inDecoded(data []byte, at layer) bool {
	for unescaped := range unescapings(data) {
		next := at.decoded(false)
		if len(unescaped) < len(data)*9/10 {
			next.guesses--
		}
		if s.in(unescaped, next) {
			return true
		}
	}
	if len(s.text) < minEncoded {
		return false
	}
	for decoded, whole := range decodings(data, len(s.text)) {
		if !whole {
			if s.in(decoded, at.decoded(true)) {
				return true
			}
			continue
		}
		for unpacked := range s.unpackUnmarked(decoded) {
			if s.inUnpacked(unpacked, at) {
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
