package namespace

import (
	"context"
	"runtime"
	"sync"
	"time"
)

// Overlap lets the end of a guest run beside other rounds: a finished one is reaped in the background.
// The function that it returns ends this, and waits until all those guests are gone.
func Overlap() (stop func()) {
	finished.mu.Lock()
	defer finished.mu.Unlock()
	finished.overlap = true
	return func() {
		finished.mu.Lock()
		finished.overlap = false
		finished.mu.Unlock()
		finished.leaving.Wait()
	}
}

// finished holds this process's guests whose rounds are over.
var finished struct {
	mu      sync.Mutex
	overlap bool
	// leaving counts those that are being ended. It grows only under mu.
	leaving sync.WaitGroup
}

// Later implements guest.Deferrer.
func (*link) Later(end func()) bool {
	finished.mu.Lock()
	defer finished.mu.Unlock()
	if finished.overlap {
		finished.leaving.Go(end)
	}
	return finished.overlap
}

const (
	// turnTime ends the turn of a set-up that is waiting for something else, such as its script.
	turnTime = 250 * time.Millisecond
	// maxWait keeps a long queue from using up a sandbox's time to start.
	maxWait = 5 * time.Second
)

var turns = make(chan struct{}, runtime.NumCPU())

// awaitTurn lets about as many sandboxes start at once as there are CPUs. If
// all shared the CPUs, each would be as late as the last, and their rounds
// would stay in step, and crowd again. The function ends the turn.
func awaitTurn(ctx context.Context) (end func()) {
	select {
	case turns <- struct{}{}:
		end = sync.OnceFunc(func() { <-turns })
		time.AfterFunc(turnTime, end)
		return end
	case <-time.After(maxWait):
	case <-ctx.Done():
	}
	return func() {}
}
