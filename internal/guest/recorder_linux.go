package guest

import (
	"bufio"
	"encoding/json"
	"io"
	"sync"
	"time"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// flushDelay is how long a record waits for others to be sent with. To send each alone would
// wake three threads for every traced call; a guest that dies loses no more than this.
const flushDelay = 10 * time.Millisecond

// A recorder sends records to the host in order.
type recorder struct {
	// sending is held for a whole batch, and taken before mu.
	sending sync.Mutex
	out     *bufio.Writer

	mu    sync.Mutex
	queue []record
	// paced counts the bytes that pace has queued since it last waited.
	paced int64
}

func newRecorder(w io.Writer) *recorder { return &recorder{out: bufio.NewWriterSize(w, 64<<10)} }

// add queues a record, and never waits for the host.
func (r *recorder) add(item record) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.queue = append(r.queue, item)
	if len(r.queue) == 1 {
		time.AfterFunc(flushDelay, r.flush)
	}
}

// pace is add for the changes, which can be read faster than they are sent. It waits for the host now and then.
func (r *recorder) pace(item record) {
	const batch, changeCost = 1 << 20, 512
	r.add(item)
	r.paced += changeCost
	for _, file := range []*evidence.File{item.Change.Before, item.Change.After} {
		if file != nil {
			r.paced += int64(len(file.Content))
		}
	}
	if r.paced > batch {
		r.paced = 0
		r.flush()
	}
}

// send sends a record, and all before it, now.
func (r *recorder) send(item record) {
	r.add(item)
	r.flush()
}

// flush leaves errors aside: if the host is gone, the guest is about to exit.
func (r *recorder) flush() {
	r.sending.Lock()
	defer r.sending.Unlock()
	r.mu.Lock()
	batch := r.queue
	r.queue = nil
	r.mu.Unlock()
	encoder := json.NewEncoder(r.out)
	for _, item := range batch {
		_ = encoder.Encode(item)
	}
	_ = r.out.Flush()
}
