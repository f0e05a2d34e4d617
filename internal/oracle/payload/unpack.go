package payload

import (
	"bytes"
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

// unpack yields the content of every gzip, zlib or zip stream, wherever it
// starts. A stream that is cut or damaged gives what came before the damage.
func (s *Search) unpack(data []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for i, b := range data {
			if b != 0x1f && b != 0x78 && b != 'P' {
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
	case len(data) > zipHeader && bytes.HasPrefix(data, []byte("PK\x03\x04")) && data[8] == deflated:
		start := zipHeader + int(binary.LittleEndian.Uint16(data[26:])) + int(binary.LittleEndian.Uint16(data[28:]))
		return flate.NewReader(bytes.NewReader(data[min(start, len(data)):]))
	}
	return nil
}
