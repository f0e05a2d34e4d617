package namespace

import (
	"context"
	"runtime"
	"sync"
	"time"
)

const (
	// turnTime ends the turn of a set-up that is waiting for something else, such as its script.
	turnTime = 250 * time.Millisecond
	// patience keeps a long queue from using up a sandbox's time to start.
	patience = 5 * time.Second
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
	case <-time.After(patience):
	case <-ctx.Done():
	}
	return func() {}
}
