package sink

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
)

// A strayCounter reads the kernel's count of datagrams in this network
// namespace that found no socket.
//
// The counts of full buffers and refused connections are of no use: they rise
// with the agent's own servers too.
type strayCounter struct {
	files []*os.File
	start int
}

func openStrayCounter() (*strayCounter, error) {
	v4, err := os.Open("/proc/self/net/snmp")
	if err != nil {
		return nil, err
	}
	c := &strayCounter{files: []*os.File{v4}}
	v6, err := os.Open("/proc/self/net/snmp6")
	if err == nil {
		c.files = append(c.files, v6)
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		c.start, err = c.count()
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// count returns the number of strays since the counter was opened.
func (c *strayCounter) count() (int, error) {
	total := -c.start
	for _, file := range c.files {
		text, err := io.ReadAll(io.NewSectionReader(file, 0, 1<<20))
		if err != nil {
			return 0, err
		}
		n, err := strconv.Atoi(noPortsField(string(text)))
		if err != nil {
			return 0, errors.New("no count of stray datagrams in " + file.Name())
		}
		total += n
	}
	return total, nil
}

// noPortsField finds the second figure on the Udp line of snmp, or its like in
// snmp6.
func noPortsField(text string) string {
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, "Udp") {
			continue
		}
		switch fields := strings.Fields(line); {
		case len(fields) == 2 && fields[0] == "Udp6NoPorts":
			return fields[1]
		case len(fields) > 2 && fields[0] == "Udp:" && fields[2] != "NoPorts":
			return fields[2]
		}
	}
	return ""
}

func (c *strayCounter) close() {
	for _, file := range c.files {
		_ = file.Close()
	}
}
