package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// Limits on each stored file, and on a bundle unpacked. They are above all
// that a guest can record and that a plan can hold.
const (
	maxFileBytes = 1 << 30
	maxDepth     = 64
	// maxItems counts in all lists together: three bytes of JSON can ask for a whole event's room.
	maxItems = 4_000_000
)

func checkShape(name string, meter *yamlfile.Meter) error {
	if meter.Depth > maxDepth || meter.Items > maxItems {
		return fmt.Errorf("%s: the file is over the limit of %d levels or %d items", name, maxDepth, maxItems)
	}
	return nil
}

// smallBytes is the size up to which an unpacked bundle is no strain on memory.
const smallBytes = 4 << 20

// unzippers keeps decompressors, whose tables are larger than most bundles.
var unzippers = sync.Pool{New: func() any { return new(gzip.Reader) }}

// largeBundle is held while a large bundle is unpacked and used, so that many readers need the memory of one.
var largeBundle sync.Mutex

// unpack gives a bundle's JSON to use. It measures a large one before it makes room for it.
func unpack(name string, packed []byte, limit int64, use func([]byte) error) error {
	zip := unzippers.Get().(*gzip.Reader)
	defer unzippers.Put(zip)
	if err := zip.Reset(bytes.NewReader(packed)); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	var meter yamlfile.Meter
	var start bytes.Buffer
	measured := io.TeeReader(io.LimitReader(zip, limit+1), &meter)
	// A gzip file ends with its size, which is trusted only as a guess.
	room := int64(binary.LittleEndian.Uint32(packed[len(packed)-4:]))
	if room > smallBytes {
		room = 0
	}
	start.Grow(int(room) + bytes.MinRead)
	kept, startErr := start.ReadFrom(io.LimitReader(measured, room))
	rest, restErr := io.Copy(io.Discard, measured)
	if err := cmp.Or(startErr, restErr); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if kept+rest > limit {
		return fmt.Errorf("%s: unpacked, the bundle is larger than the limit of %d MiB", name, limit>>20)
	}
	if err := checkShape(name, &meter); err != nil {
		return err
	}
	if rest == 0 {
		return use(start.Bytes())
	}
	largeBundle.Lock()
	defer largeBundle.Unlock()
	data := make([]byte, kept+rest)
	if err := zip.Reset(bytes.NewReader(packed)); err != nil {
		return err
	}
	if _, err := io.ReadFull(zip, data); err != nil {
		return err
	}
	return use(data)
}
