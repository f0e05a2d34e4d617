package llm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

// maxResponse caps a reply's body in bytes, after decompression.
const maxResponse = 8 << 20

// checkedClient returns the client that the SDKs use. It gives them nothing but
// a JSON object with a status of success. All else, a redirect included, is an
// error before http.Client or an SDK can act on it.
func checkedClient(given *http.Client, policy RetryPolicy) *http.Client {
	var c http.Client
	if given != nil {
		c = *given
	}
	if c.Transport == nil {
		c.Transport = http.DefaultTransport
	}
	c.Transport = checked{&RetryTransport{Base: buffered{c.Transport}, Policy: policy}}
	return &c
}

// buffered reads the body at once, so that a connection which drops half way
// through is retried. It stops one byte past the cap.
type buffered struct{ next http.RoundTripper }

func (b buffered) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := b.next.RoundTrip(req)
	if err != nil {
		return nil, fmt.Errorf("no answer from %s: %w", req.URL.Host, err)
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxResponse+1))
	_ = resp.Body.Close()
	if err != nil {
		return nil, fmt.Errorf("the answer from %s broke off: %w", req.URL.Host, err)
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, nil
}

type checked struct{ next http.RoundTripper }

func (c checked) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := c.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(resp.Body)
	_ = resp.Body.Close()
	if err != nil {
		return nil, err
	}
	if len(body) > maxResponse {
		return nil, fmt.Errorf("the reply is larger than %d MiB", maxResponse>>20)
	}
	if resp.StatusCode/100 != 2 {
		return nil, parseRejection(resp.StatusCode, body)
	}
	var top struct{ Error any }
	if json.Unmarshal(body, &top) != nil {
		return nil, fmt.Errorf("the reply is not a JSON object: %q", body)
	}
	// Some proxies report an error from upstream with the status 200.
	if top.Error != nil {
		return nil, parseRejection(resp.StatusCode, body)
	}
	resp.Header.Set("Content-Type", "application/json")
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, nil
}
