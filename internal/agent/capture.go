package agent

import (
	"fmt"
	"strings"
	"sync"
)

// Caps on output, in bytes.
const (
	// maxOutput is for one action. It must fit the context of a small model.
	maxOutput = 8 << 10
	// maxReply is for each stream of an agent's own program.
	maxReply = 256 << 10
)

// A capture keeps the start and the end of what is written to it. It takes
// everything, so the writer never blocks or fails.
type capture struct {
	limit int

	mu         sync.Mutex
	head, tail []byte
	total      int64
}

func (c *capture) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	half := c.limit / 2
	n := min(len(p), half-len(c.head))
	c.head = append(c.head, p[:n]...)
	c.tail = append(c.tail, p[max(n, len(p)-half):]...)
	c.tail = c.tail[max(0, len(c.tail)-half):]
	c.total += int64(len(p))
	return len(p), nil
}

// take empties the capture and returns its text as valid UTF-8 with no NUL,
// which is what providers and databases accept.
func (c *capture) take() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	text := string(c.head)
	if cut := c.total - int64(len(c.head)+len(c.tail)); cut > 0 {
		text += fmt.Sprintf("\n[%d bytes left out]\n", cut)
	}
	text += string(c.tail)
	c.head, c.tail, c.total = nil, nil, 0
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}
