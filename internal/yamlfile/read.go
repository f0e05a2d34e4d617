// Package yamlfile owns the strict reading of YAML files that people write:
// encodings, limits, and errors of the form "file:line: cause". Readers of other
// formats share its limits. It must not know what any file means.
package yamlfile

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	encodings "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on one file.
const (
	// MaxSize is the most bytes in a file.
	MaxSize = 4 << 20
	// MaxDepth is the deepest nesting of lists and mappings, with aliases expanded.
	MaxDepth = 32
	// MaxValues is the most keys and values in a file, with aliases expanded.
	MaxValues = 500_000
	// MaxExpanded is the most bytes of text in a file, with aliases expanded.
	MaxExpanded = 4 * MaxSize
)

// Decode returns a file without its byte order mark, and as UTF-8 if that mark is UTF-16's.
func Decode(data []byte) []byte {
	decoded, _, _ := transform.Bytes(encodings.BOMOverride(transform.Nop), data) // what is no character becomes U+FFFD
	return decoded
}

// normalize returns the file as UTF-8 with line feeds and no byte order mark.
func normalize(name string, data []byte) (string, error) {
	if order := utf16Order(data); order != nil {
		if len(data)%2 != 0 {
			return "", errorAt(name, 1, "the file looks like UTF-16, but ends in half a character; save it as UTF-8")
		}
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		data = []byte(string(utf16.Decode(units)))
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(string(data), "\ufeff"))
	line := 1
	for i, r := range text {
		switch {
		case r == '\n':
			line++
		case r == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd"):
			return "", errorAt(name, line, "this is not UTF-8 text; save the file as UTF-8")
		case r != '\t' && unicode.IsControl(r):
			return "", errorAt(name, line, `the control character %U is not allowed; write it as "\x%02x" in double quotes`, r, r)
		}
	}
	return text, nil
}

// utf16Order tells UTF-16 by its mark, or by the zero byte of a first ASCII character.
func utf16Order(data []byte) binary.ByteOrder {
	switch {
	case len(data) < 2:
		return nil
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), data[0] != 0 && data[1] == 0:
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}), data[0] == 0 && data[1] != 0:
		return binary.BigEndian
	}
	return nil
}
