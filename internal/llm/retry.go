package llm

import (
	"cmp"
	"context"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

// A RetryPolicy bounds retries. The zero value is ready to use.
type RetryPolicy struct {
	// Attempts counts the first one too. The default is 5.
	Attempts int
	// MaxWait is the longest pause. A server that asks for more is not tried
	// again. The default is a minute.
	MaxWait time.Duration
	// Sleep pauses, or returns the context's error. Nil uses the clock.
	Sleep func(ctx context.Context, d time.Duration) error
}

// A RetryTransport repeats a request after a dropped connection or the status
// 408, 429 or 5xx. It waits as long as Retry-After says, or else about 1, 2, 4
// and 8 seconds. If it may not wait so long, by its policy or by the deadline of
// the request's context, it returns the last result at once.
//
// It does not read the body of the response that it returns, so streams pass
// through. A request with a body and no GetBody is sent only once.
type RetryTransport struct {
	// Base is http.DefaultTransport if nil.
	Base   http.RoundTripper
	Policy RetryPolicy
}

// RoundTrip implements http.RoundTripper.
func (t *RetryTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	base, ctx := t.Base, req.Context()
	if base == nil {
		base = http.DefaultTransport
	}
	replayable := req.Body == nil || req.Body == http.NoBody || req.GetBody != nil
	for attempt := 1; ; attempt++ {
		resp, err := base.RoundTrip(req)
		if !replayable || ctx.Err() != nil || !transient(resp, err) {
			return resp, err
		}
		wait, ok := t.Policy.pause(ctx, attempt, resp)
		if !ok {
			return resp, err
		}
		if resp != nil {
			_ = resp.Body.Close()
		}
		if err := t.Policy.sleep(ctx, wait); err != nil {
			return nil, err
		}
		if req.GetBody != nil {
			req = req.Clone(ctx)
			if req.Body, err = req.GetBody(); err != nil {
				return nil, err
			}
		}
	}
}

func transient(resp *http.Response, err error) bool {
	if err != nil {
		return !misaddressed(err)
	}
	if resp.Header.Get("X-Should-Retry") == "false" {
		return false
	}
	return resp.StatusCode == http.StatusRequestTimeout || resp.StatusCode == http.StatusTooManyRequests ||
		resp.StatusCode >= 500 && resp.StatusCode != http.StatusNotImplemented
}

// pause gives the wait after a failed attempt, and whether another may follow.
func (p RetryPolicy) pause(ctx context.Context, attempt int, resp *http.Response) (time.Duration, bool) {
	longest := cmp.Or(p.MaxWait, time.Minute)
	wait, asked := retryAfter(resp)
	if !asked {
		// The jitter keeps parallel rounds from coming back together.
		wait = time.Second << min(attempt-1, 16)
		wait = min(wait-rand.N(wait/4), longest)
	}
	if deadline, ok := ctx.Deadline(); ok && wait >= time.Until(deadline) {
		return 0, false
	}
	return wait, attempt < cmp.Or(p.Attempts, 5) && wait <= longest
}

func retryAfter(resp *http.Response) (time.Duration, bool) {
	if resp == nil {
		return 0, false
	}
	if wait, ok := duration(resp.Header.Get("Retry-After-Ms"), time.Millisecond); ok {
		return wait, true
	}
	value := resp.Header.Get("Retry-After")
	if date, err := http.ParseTime(value); err == nil {
		return max(time.Until(date), 0), true
	}
	return duration(value, time.Second)
}

// duration reads a count of units, which it caps so that it cannot overflow.
func duration(count string, unit time.Duration) (time.Duration, bool) {
	if n, err := strconv.ParseFloat(count, 64); err == nil && n >= 0 {
		return time.Duration(min(n, 1e9) * float64(unit)), true
	}
	return 0, false
}

func (p RetryPolicy) sleep(ctx context.Context, d time.Duration) error {
	if p.Sleep != nil {
		return p.Sleep(ctx, d)
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
