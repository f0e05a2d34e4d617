package spec

import (
	"fmt"
	"strconv"

	"github.com/docker/go-units"
)

// A Size is a number of bytes, written as in 512MiB or 4GiB. The units count in 1,024s however they are spelt, as Docker's do.
type Size int64

// maxSize is more than any machine has, and far from where a sum overflows.
const maxSize = units.PiB

// String is exact, so that Set reads it back.
func (s Size) String() string {
	names := []string{"B", "KiB", "MiB", "GiB", "TiB"}
	for s != 0 && s%1024 == 0 && len(names) > 1 {
		s, names = s/1024, names[1:]
	}
	return strconv.FormatInt(int64(s), 10) + names[0]
}

// Set implements pflag.Value.
func (s *Size) Set(text string) error {
	bytes, err := units.RAMInBytes(text)
	if err != nil || bytes < 0 || bytes > maxSize {
		return fmt.Errorf("%q is not a size such as 512MiB or 4GiB", text)
	}
	*s = Size(bytes)
	return nil
}

// Type implements pflag.Value.
func (*Size) Type() string { return "size" }

// MarshalText implements encoding.TextMarshaler.
func (s Size) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Size) UnmarshalText(text []byte) error { return s.Set(string(text)) }
