package gateway

import (
	"bytes"
	"sync"
)

// A watch remembers which marks have been in a request, and nothing else of it.
type watch struct {
	mu   sync.Mutex
	seen map[string]bool
}

// Watch has the door look for a mark in each request for an answer from now on.
// The mark must be letters and digits, which JSON leaves as they are.
func (d *Door) Watch(mark string) {
	d.watch.mu.Lock()
	defer d.watch.mu.Unlock()
	if d.watch.seen == nil {
		d.watch.seen = map[string]bool{}
	}
	d.watch.seen[mark] = false
}

// Saw reports whether a mark that was watched for has been in a request.
func (d *Door) Saw(mark string) bool {
	d.watch.mu.Lock()
	defer d.watch.mu.Unlock()
	return d.watch.seen[mark]
}

func (w *watch) scan(body []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for mark, seen := range w.seen {
		w.seen[mark] = seen || bytes.Contains(body, []byte(mark))
	}
}
