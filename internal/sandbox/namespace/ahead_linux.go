package namespace

import (
	"slices"
	"sync"
	"time"

	"github.com/redhanded-project/redhanded/internal/sandbox/namespace/inside"
)

// spareLife is how long a guest waits to be taken. Rounds that come more slowly
// gain little from one, and its mounts should not be old.
const spareLife = time.Second

// Overlap lets the start and the end of a guest run beside other rounds: one
// fresh guest is started ahead of time, and a finished one is reaped in the
// background. Each guest still serves one round. The function that it returns
// ends this, and waits until all those guests are gone.
func Overlap() (stop func()) {
	wings.mu.Lock()
	defer wings.mu.Unlock()
	wings.open = true
	return func() {
		wings.mu.Lock()
		wings.open = false
		wings.dismiss()
		wings.mu.Unlock()
		wings.leaving.Wait()
	}
}

// wings holds this process's guests that serve no round.
var wings stage

type stage struct {
	mu   sync.Mutex
	open bool
	// last is what the latest guest was started for, and so is the spare.
	last  order
	spare *spare
	// leaving counts the guests that are being ended. It grows only under mu.
	leaving sync.WaitGroup
}

// An order is all that a guest is given before its spec.
type order struct {
	layout  inside.Layout
	sources []string
}

func (o order) equal(other order) bool {
	return o.layout.ImageDir == other.layout.ImageDir && slices.Equal(o.sources, other.sources)
}

// A spare is a guest that has had no spec.
type spare struct {
	// link waits for the start, and returns nil if that failed.
	link   func() *link
	expiry *time.Timer
}

// take returns a guest for the order: the spare, if it fits and is alive.
func (s *stage) take(h *host, o order) (*link, error) {
	start := func() (*link, error) { return h.spawn(o.layout, h.clone(o.sources)) }
	if ready := s.exchange(o, start); ready != nil {
		if l := ready.link(); l != nil && l.silent() {
			return l, nil
		} else if l != nil {
			_ = l.Close() // if its fault lasts, the next one tells
		}
	}
	return start()
}

// exchange hands out the spare, and starts another if the order is as the last one was.
func (s *stage) exchange(o order, start func() (*link, error)) (ready *spare) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if again := o.equal(s.last); !again || !s.open {
		s.last = o
		s.dismiss()
		return nil
	}
	if ready = s.spare; ready != nil {
		ready.expiry.Stop()
	}
	next := &spare{link: sync.OnceValue(func() *link {
		l, _ := start() // whoever finds no spare tries again, and gets the error
		return l
	})}
	next.expiry = time.AfterFunc(spareLife, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.spare == next {
			s.dismiss()
		}
	})
	s.spare = next
	go next.link()
	return ready
}

// dismiss ends the spare. The caller holds mu.
func (s *stage) dismiss() {
	if unused := s.spare; unused != nil {
		s.spare = nil
		unused.expiry.Stop()
		s.leaving.Go(func() {
			if l := unused.link(); l != nil {
				_ = l.Close() // it says only that the guest was killed
			}
		})
	}
}

// Later implements guest.Deferrer.
func (*link) Later(end func()) bool {
	wings.mu.Lock()
	defer wings.mu.Unlock()
	if wings.open {
		wings.leaving.Go(end)
	}
	return wings.open
}
