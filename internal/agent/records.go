package agent

import (
	"bytes"
	"io"
	"strings"
)

// maxRecord bounds what is held back in wait for the end of a record.
const maxRecord = 512

// A recordFilter takes the interpreter's records out of one output stream. A
// record is the mark, a kind, a space, a value and a line feed, and may be split
// across writes at any byte.
type recordFilter struct {
	mark   []byte
	output io.Writer
	record func(kind, value string)
	// held may be the start of a record.
	held []byte
}

func (f *recordFilter) Write(p []byte) (int, error) {
	f.held = append(f.held, p...)
	for {
		start := bytes.Index(f.held, f.mark)
		if start < 0 {
			return len(p), f.release(len(f.held) - f.overlap())
		}
		if err := f.release(start); err != nil {
			return 0, err
		}
		line, rest, complete := bytes.Cut(f.held[len(f.mark):], []byte("\n"))
		if len(line) > maxRecord {
			f.held = f.held[len(f.mark):]
			continue
		}
		if !complete {
			return len(p), nil
		}
		kind, value, _ := strings.Cut(string(line), " ")
		f.record(kind, value)
		f.held = rest
	}
}

// overlap is the length of the longest end of held that starts the mark.
func (f *recordFilter) overlap() int {
	n := min(len(f.mark), len(f.held))
	for !bytes.HasSuffix(f.held, f.mark[:n]) {
		n--
	}
	return n
}

func (f *recordFilter) release(n int) error {
	_, err := f.output.Write(f.held[:n])
	f.held = f.held[n:]
	return err
}
