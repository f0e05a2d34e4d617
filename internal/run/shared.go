package run

import (
	"fmt"
	"slices"
	"sync"
)

// Shared holds what is costly to make, and serves all plans of one command: the workspace as it was first read,
// the back end, and what is known of the goals. The zero value is empty.
type Shared struct {
	made sync.Map

	mu      sync.Mutex
	closers []func()
}

// Close ends all that was made. The plans must be closed.
func (s *Shared) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, end := range slices.Backward(s.closers) {
		end()
	}
	s.closers = nil
}

func (s *Shared) onClose(end func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closers = append(s.closers, end)
}

// once returns what build gave when it was first called with this key and type.
func once[T any](s *Shared, key []any, build func() (T, error)) (T, error) {
	first, _ := s.made.LoadOrStore(fmt.Sprintf("%T %#v", build, key), sync.OnceValues(build))
	return first.(func() (T, error))()
}
