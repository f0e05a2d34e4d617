// Package yamlfile owns the strict reading of YAML files that people write:
// encodings, limits, and errors of the form "file:line: cause". It must not
// know what any file means.
package yamlfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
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

// Read returns the bytes of a file of at most MaxSize. An error for a missing
// file matches fs.ErrNotExist.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, FileError(path, err)
	}
	return ReadAll(path, file)
}

// ReadAll is Read for a file that is already open. It closes the file.
func ReadAll(name string, file fs.File) ([]byte, error) {
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s: this is a folder; name a YAML file", name)
	}
	data, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
	if err != nil {
		return nil, FileError(name, err)
	}
	if len(data) > MaxSize {
		return nil, tooLarge(name)
	}
	return data, nil
}

// FileError words an error of the file system as "name: cause", without the
// name of the system call.
func FileError(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

func tooLarge(name string) error {
	return fmt.Errorf("%s: the file is larger than the limit of %d MiB", name, MaxSize>>20)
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
