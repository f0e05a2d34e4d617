package gateway

import (
	"math/rand/v2"
	"sync"
)

// Seeds gives each attempt at a request the seed for the server's sampler. So a server whose own seed is fixed
// still answers a repeated request afresh, and a reply that failed need not fail in the same way again.
// With nil, no seed is sent.
type Seeds func() int32

// NewSeeds returns the same series for the same start, and none below zero, which some servers take for "no seed".
// It is safe for concurrent use.
func NewSeeds(start uint64) Seeds {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(start, 0))
	return func() int32 {
		mu.Lock()
		defer mu.Unlock()
		return random.Int32()
	}
}

func (s Seeds) next() *int32 {
	if s == nil {
		return nil
	}
	return new(s())
}
