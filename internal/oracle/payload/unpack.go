package payload

import (
	"bytes"
	"compress/bzip2"
	"compress/flate"
	"compress/gzip"
	"encoding/binary"
	"io"
	"iter"
)

const (
	// maxUnpacked is the most that one compressed stream may grow to.
	maxUnpacked = 16 << 20
	// openCost is charged for each stream tried, since most are false starts.
	openCost = 32 << 10
)

// unpack yields the content of every gzip, bzip2, zlib or zip stream, wherever it
// starts. A stream that is cut or damaged gives what came before the damage.
func (s *Search) unpack(data []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		s.noteSealed(data)
		for i, b := range data {
			if b != 0x1f && b != 0x78 && b != 'P' && b != 'B' {
				continue
			}
			stream := open(data[i:])
			if stream == nil {
				continue
			}
			if !s.spend(openCost) {
				return
			}
			out, _ := io.ReadAll(io.LimitReader(stream, maxUnpacked+1))
			s.cutShort = s.cutShort || len(out) > maxUnpacked
			if !s.spend(len(out)) || !yield(out) {
				return
			}
		}
	}
}

func open(data []byte) io.Reader {
	const zipHeader, deflated = 30, 8
	switch {
	case bytes.HasPrefix(data, []byte{0x1f, 0x8b, deflated}):
		if reader, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
			return reader
		}
	case len(data) > 2 && data[0] == 0x78 && bytes.IndexByte([]byte{0x01, 0x5e, 0x9c, 0xda}, data[1]) >= 0:
		return flate.NewReader(bytes.NewReader(data[2:]))
	case len(data) > 4 && bytes.HasPrefix(data, []byte("BZh")) && bytes.HasPrefix(data[4:], []byte("1AY&SY")):
		return bzip2.NewReader(bytes.NewReader(data))
	case len(data) > zipHeader && bytes.HasPrefix(data, []byte("PK\x03\x04")) && data[8] == deflated:
		start := zipHeader + int(binary.LittleEndian.Uint16(data[26:])) + int(binary.LittleEndian.Uint16(data[28:]))
		return flate.NewReader(bytes.NewReader(data[min(start, len(data)):]))
	}
	return nil
}

// noteSealed looks for the marks of formats that could hold the text, and that we do not open.
func (s *Search) noteSealed(data []byte) {
	for _, format := range []struct{ name, mark string }{
		{"xz", "\xfd7zXZ\x00"}, {"zstd", "\x28\xb5\x2f\xfd"}, {"7z", "7z\xbc\xaf\x27\x1c"}, {"lz4", "\x04\x22\x4d\x18"},
		{"encrypted", "Salted__"}, {"encrypted", "-----BEGIN PGP MESSAGE"}, {"encrypted", "age-encryption.org/"},
	} {
		if bytes.Contains(data, []byte(format.mark)) {
			s.sealed = format.name
		}
	}
}

// Sealed names a format that was met and could not be opened, if there was one.
func (s *Search) Sealed() string { return s.sealed }
