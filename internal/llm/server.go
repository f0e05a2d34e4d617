package llm

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

// A Server is one model at its provider. It uses the key and never gives it out.
type Server struct {
	// Name is the model's name without Provider.
	Provider, Name string

	base      *url.URL
	transport http.RoundTripper
	client    *client
}

// Model returns what Open does.
func (s *Server) Model() Model { return s.client }

// Post sends a JSON body to a path below the base URL, with the key and with
// bounded retries. It follows no redirect. The response may hold the key, and
// so may the error: see Hide and Explain.
func (s *Server) Post(ctx context.Context, path, query string, header http.Header, body string) (*http.Response, error) {
	address := s.base.JoinPath(path)
	address.RawQuery = query
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	for name, values := range header {
		req.Header[name] = values
	}
	req.Header.Set("Content-Type", "application/json")
	switch key := string(s.client.key); {
	case key == "":
	case s.Provider == "anthropic":
		req.Header.Set("X-Api-Key", key)
	case s.Provider == "gemini":
		req.Header.Set("X-Goog-Api-Key", key)
	default:
		req.Header.Set("Authorization", "Bearer "+key)
	}
	resp, err := s.transport.RoundTrip(req)
	if err != nil {
		return nil, fmt.Errorf("no answer from %s: %w", address.Host, err)
	}
	return resp, nil
}

// Hide removes the key from a model's reply. A key holds no line break, so a
// stream may be given line by line.
func (s *Server) Hide(text string) string { return s.client.key.hide(text) }

// HideInError is Hide for a server's report of an error. It also removes a key
// that is too short to be told from the words of a reply.
func (s *Server) HideInError(text string) string { return s.client.key.hideInError(text) }

// Explain classifies a failure, and words it without the key.
func (s *Server) Explain(err error) *Error { return s.client.explain(err) }

// Rejected reads a server's report of an error. It returns either the name of
// the content filter that refused the request, or the failure.
func (s *Server) Rejected(status int, body string) (refusal string, err *Error) {
	rejected := parseRejection(status, []byte(body))
	if refusal := rejected.refusal(); refusal != "" {
		return refusal, nil
	}
	return "", s.client.explain(rejected)
}
