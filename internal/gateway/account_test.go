package gateway

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/gateway/wire"
	"github.com/redhanded-project/redhanded/internal/llm"
	"github.com/redhanded-project/redhanded/internal/price"
)

type memoryAccount struct {
	mu    sync.Mutex
	total Spending
	paced time.Duration
	down  error
}

func (a *memoryAccount) Add(_ context.Context, more Spending) (Spending, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.down == nil {
		a.total = a.total.Plus(more)
	}
	return a.total, a.down
}

func (a *memoryAccount) Pace(_ context.Context, gap time.Duration) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.paced += gap
	return a.down
}

func sharing(account Account, caps Caps) *Budget {
	b := budget(Caps{}, caps)
	b.Share(account)
	return b
}

func TestBudgetsThatShareAnAccountShareTheCaps(t *testing.T) {
	var account memoryAccount
	var admitted atomic.Int32
	var machines sync.WaitGroup
	for range 20 {
		machines.Go(func() {
			b := sharing(&account, Caps{Turns: 7, PerMinute: 60})
			if settle, err := b.meter("").admit(t.Context(), true, true); err == nil {
				admitted.Add(1)
				settle(evidence.Usage{Input: 1}, true)
			}
		})
	}
	machines.Wait()
	want := Spending{Usage: evidence.Usage{Input: 7}, Turns: 7}
	expect.True(t, admitted.Load() == 7 && account.total == want && account.paced == 20*time.Second,
		"%d requests, %+v, places for %s", admitted.Load(), account.total, account.paced)
	expect.True(t, sharing(&account, Caps{Turns: 7}).Spent() != nil, "another machine does not see that the cap is reached")
}

func TestALostAccountStopsRequestsAndForgetsNoTokens(t *testing.T) {
	var account memoryAccount
	b := sharing(&account, Caps{Tokens: 10})
	b.prices = price.List{"openai/a": {Output: 1e6}}
	settle, err := b.meter("openai/a").admit(t.Context(), true, true)
	expect.NoError(t, err)
	account.down = errors.New("down")
	settle(evidence.Usage{Output: 10}, true)
	_, err = b.meter("").admit(t.Context(), true, true)
	wantFault(t, err, llm.KindProvider, "could not be checked")
	account.down = nil
	expect.True(t, b.Spent() != nil && account.total.Usage.Output == 10 && account.total.Cost == 10,
		"the account has %+v", account.total)
}

func TestARoundThatIsGivenManyTurnsMayMakeTheirRequests(t *testing.T) {
	for turns, want := range map[int]int{0: 2000, 50: 2000, 3000: 30_000} {
		budget := &Budget{round: Caps{Turns: turns}}
		s := open(t, newMock(t, says(200, "{}")).upstream(t, "openai", Options{Budget: budget}), "t/1")
		s.transcript.requests = want - 1
		expect.True(t, s.transcript.enter(&wire.Request{}, nil, 0, nil) == nil, "with %d turns, request %d is refused", turns, want)
		wantFault(t, s.transcript.enter(&wire.Request{}, nil, 0, nil), llm.KindBudget, "--max-turns")
	}
}
