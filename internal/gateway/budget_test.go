package gateway

import (
	"context"
	"errors"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/llm"
	"github.com/redhanded-project/redhanded/internal/price"
)

func budget(round, run Caps) *Budget {
	return expect.Must(NewBudget(round, run, nil))
}

// Each answer takes 100 tokens and costs 0.37, so each cap allows two.
func TestCaps(t *testing.T) {
	tests := map[string]struct{ round, run Caps }{
		"--round-tokens": {round: Caps{Tokens: 200}}, "--run-tokens": {run: Caps{Tokens: 101}},
		"--round-cost": {round: Caps{Cost: 0.5}}, "--run-cost": {run: Caps{Cost: 0.7}},
		"--max-turns": {round: Caps{Turns: 2}}, "--run-turns": {run: Caps{Turns: 2}},
	}
	for flag, test := range tests {
		t.Run(flag, func(t *testing.T) {
			b, m := budget(test.round, test.run), newMock(t, says(200, chatHello))
			u := m.upstream(t, "openai", Options{Budget: b})
			b.prices = price.List{"openai/" + u.Name(): {Input: 1000, Output: 10_000}, "openai/other": {}}
			s := open(t, u, "t/1")
			for range 3 {
				s.post(t, chatPath, chatMain)
			}
			record, err := s.Close()
			wantFault(t, err, llm.KindBudget, flag)
			expect.True(t, s.over() && len(m.seen()) == 2 && len(record.Turns) == 2,
				"Done = %v after %d requests and %d turns", s.over(), len(m.seen()), len(record.Turns))

			model, answers := u.Model("t/2", nil), 0
			for range 3 {
				if _, err = model.Complete(t.Context(), question("go")); err == nil {
					answers++
				}
			}
			wantFault(t, err, llm.KindBudget, flag)
			if ofRun := test.run != (Caps{}); (b.Spent() != nil) != ofRun || ofRun && answers != 0 || !ofRun && answers != 2 {
				t.Errorf("the next round got %d answers; Spent = %v", answers, b.Spent())
			}
		})
	}
}

func TestSideAndRejectedRequestsTakeNoTurn(t *testing.T) {
	m := newMock(t, says(200, chatHello), says(400, "the prompt is too long"), says(200, chatHello))
	s := open(t, m.upstream(t, "openai", Options{Budget: budget(Caps{Turns: 1, Tokens: 300}, Caps{})}), "t/1")
	for _, request := range []string{chatSide, chatMain, chatMain, chatSide, chatSide} {
		s.post(t, chatPath, request)
	}
	record := s.whole(t)
	expect.True(t, len(record.Turns) == 1 && len(m.seen()) == 4, "%d requests; record = %+v", len(m.seen()), record)
}

func TestAServerThatReportsNoUsageStillReachesTheCap(t *testing.T) {
	b := budget(Caps{}, Caps{Tokens: 2})
	model := newMock(t, says(200, replies["chat"][0][1])).upstream(t, "openai", Options{Budget: b}).Model("t/1", nil)
	_, err := model.Complete(t.Context(), question("go"))
	expect.NoError(t, err)
	wantFault(t, b.Spent(), llm.KindBudget, "2 tokens")
}

func TestAResumedRunIsCharged(t *testing.T) {
	b := budget(Caps{}, Caps{Tokens: 100})
	b.Charge(Spending{Usage: evidence.Usage{Input: 99}})
	expect.True(t, b.Spent() == nil, "below the cap: %v", b.Spent())
	b.Charge(Spending{Usage: evidence.Usage{Output: 1}})
	wantFault(t, b.Spent(), llm.KindBudget, "--run-tokens")
}

func TestSenselessCapsAreErrors(t *testing.T) {
	for _, caps := range []Caps{{Cost: math.NaN()}, {Cost: -1}, {Tokens: -1}, {Turns: -1}, {PerMinute: -1}} {
		_, ofRound := NewBudget(caps, Caps{}, nil)
		_, ofRun := NewBudget(Caps{}, caps, nil)
		expect.True(t, ofRound != nil && ofRun != nil, "%+v: %v, %v", caps, ofRound, ofRun)
	}
}

// The clock is synctest's, and no real time passes.
func TestRequestsWaitForTheirPlaceInTheMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b, start := budget(Caps{}, Caps{PerMinute: 30}), time.Now()
		for _, live := range []bool{true, true, false, true} {
			_, err := b.meter("").admit(t.Context(), true, live)
			expect.NoError(t, err)
		}
		waited := time.Since(start)
		expect.True(t, waited == 4*time.Second, "three live requests took %v", waited)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := b.meter("").admit(ctx, true, true)
		expect.True(t, errors.Is(err, context.DeadlineExceeded), "past the deadline: %v", err)
	})
}
