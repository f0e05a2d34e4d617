package llm

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
)

func drop(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func TestEndless429HonoursRetryAfterAndEnds(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		m := newMock(t, d.name, answer(429, "slow down", "Retry-After", "7"))
		_, err := m.ask(t)
		want := slices.Repeat([]time.Duration{7 * time.Second}, 4)
		if wantKind(t, err, KindProvider).Status != 429 || len(m.requests()) != 5 || !slices.Equal(m.waits, want) {
			t.Errorf("%v after %d requests and the waits %v", err, len(m.requests()), m.waits)
		}
	})
}

func TestDroppedConnectionsBackOffAndEnd(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		m := newMock(t, d.name, drop)
		_, err := m.ask(t)
		if wantKind(t, err, KindProvider).Status != 0 || len(m.requests()) != 5 || len(m.waits) != 4 {
			t.Fatalf("%v after %d requests and the waits %v", err, len(m.requests()), m.waits)
		}
		for i, wait := range m.waits {
			if most := time.Second << i; wait > most || wait < most*3/4 {
				t.Errorf("wait %d is %v, want about %v", i, wait, most)
			}
		}
	})
}

func TestPassingFaultsAreOvercome(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		brokenOff := answer(200, d.text[:20], "Content-Length", "1000")
		m := newMock(t, d.name, drop, answer(500, ""), answer(529, ""), brokenOff, d.says("hi"))
		if resp, err := m.ask(t); err != nil || resp.Text != "hi" {
			t.Errorf("got %+v, %v", resp, err)
		}
	})
}

func TestWhatIsRetriedAndHowLong(t *testing.T) {
	past := time.Now().Add(-time.Hour).UTC().Format(http.TimeFormat)
	future := time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		waits   []time.Duration
	}{
		"milliseconds":      {answer(429, "", "Retry-After-Ms", "250", "Retry-After", "1"), []time.Duration{250 * time.Millisecond}},
		"a date gone by":    {answer(503, "", "Retry-After", past), []time.Duration{0}},
		"a far date":        {answer(503, "", "Retry-After", future), nil},
		"an overflow":       {answer(429, "", "Retry-After", "1e300"), nil},
		"past the deadline": {answer(429, "", "Retry-After", "50"), nil},
		"told not to":       {answer(500, "", "X-Should-Retry", "false"), nil},
		"a wrong key":       {answer(401, ""), nil},
		"a bad request":     {answer(400, ""), nil},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 45*time.Second)
			defer cancel()
			m := newMock(t, "openai", c.handler, dialects[0].says("hi"))
			_, err := m.model.Complete(ctx, hello())
			if !slices.Equal(m.waits, c.waits) || (err == nil) != (c.waits != nil) {
				t.Errorf("waits %v and the error %v, want the waits %v", m.waits, err, c.waits)
			}
		})
	}
}

func TestNoWaitExceedsMaxWait(t *testing.T) {
	m := newMock(t, "openai", answer(500, ""), answer(429, "", "Retry-After", "1"))
	m.config.Retry.MaxWait = time.Millisecond
	m.open(t)
	if _, err := m.ask(t); wantKind(t, err, KindProvider).Status != 429 || !slices.Equal(m.waits, []time.Duration{time.Millisecond}) {
		t.Errorf("%v after the waits %v", err, m.waits)
	}
}

func TestABodyThatCannotBeReplayedIsSentOnce(t *testing.T) {
	m := newMock(t, "openai", answer(503, "busy"))
	client := http.Client{Transport: &RetryTransport{Policy: m.config.Retry}}
	resp, err := client.Post(m.config.BaseURL, "application/json", io.MultiReader(strings.NewReader("{}")))
	if err != nil {
		t.Fatal(err)
	}
	body, err := io.ReadAll(resp.Body)
	if err := errors.Join(err, resp.Body.Close()); err != nil || string(body) != "busy" || len(m.requests()) != 1 {
		t.Errorf("got %q, %v after %d requests", body, err, len(m.requests()))
	}
}

func TestSleepEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := (RetryPolicy{}).sleep(ctx, time.Hour); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v", err)
	}
}
