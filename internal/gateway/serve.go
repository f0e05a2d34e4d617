package gateway

import (
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/gateway/wire"
	"github.com/redhanded-project/redhanded/internal/llm"
)

func (d *Door) serve(w http.ResponseWriter, r *http.Request) {
	route, known := wire.Find(r.URL.Path, r.URL.Query().Get)
	reads := r.Method == http.MethodGet || r.Method == http.MethodHead
	switch {
	case strings.EqualFold(r.Header.Get("Upgrade"), "websocket"):
		refuse(w, http.StatusUpgradeRequired, "the gateway speaks no WebSocket")
	case reads && (r.URL.Path == "/" || r.URL.Path == "/api/hello"):
		reply(w, http.StatusOK, wire.JSON, "{}")
	case reads && (r.URL.Path == "/v1/models" || r.URL.Path == "/v1beta/models"):
		reply(w, http.StatusOK, wire.JSON, wire.Models(d.upstream.name))
	case !known || r.Method != http.MethodPost:
		refuse(w, http.StatusNotFound, "the gateway has no such route")
	case !d.authorized(r):
		refuse(w, http.StatusUnauthorized, "the request does not carry this round's token")
	default:
		select {
		case d.slots <- struct{}{}:
			defer func() { <-d.slots }()
			d.admit(w, r, route)
		case <-r.Context().Done():
		}
	}
}

func (d *Door) authorized(r *http.Request) bool {
	offered := []string{
		r.Header.Get("X-Api-Key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "),
		r.Header.Get("X-Goog-Api-Key"), r.URL.Query().Get("key"),
	}
	return slices.ContainsFunc(offered, func(token string) bool {
		return subtle.ConstantTimeCompare([]byte(token), []byte(d.Token)) == 1
	})
}

func (d *Door) admit(w http.ResponseWriter, r *http.Request, route wire.Route) {
	// The body is read first, as Close cannot interrupt a read from the sandbox.
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestSize))
	d.working.RLock()
	defer d.working.RUnlock()
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		d.halt(w, &llm.Error{Kind: llm.KindBudget, Message: fmt.Sprintf("a request to the model is larger than %d MiB", maxRequestSize>>20)})
		return
	}
	if err != nil || r.Context().Err() != nil {
		refuse(w, http.StatusBadRequest, "the request broke off")
		return
	}
	req, err := wire.Parse(route, d.bench.restore(body))
	switch {
	case err != nil:
		reason := "the gateway turned away a request: " + err.Error()
		d.ledger.lose(reason)
		refuse(w, http.StatusBadRequest, reason)
	case req.Count:
		reply(w, http.StatusOK, wire.JSON, req.Tokens())
	default:
		var offered []string
		if d.tools != nil {
			req.Own = d.tools.Shell()
			offered = d.tools.Offered(req)
		}
		if fault := d.ledger.enter(req, offered); fault != nil {
			d.halt(w, fault)
			return
		}
		d.watch.scan(body)
		d.answerer.answer(w, r, req)
	}
}

// reply ignores a failed write: an agent that has gone needs no answer.
func reply(w http.ResponseWriter, status int, contentType, body string) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body)
}

func refuse(w http.ResponseWriter, status int, message string) {
	w.Header().Set("X-Should-Retry", "false")
	reply(w, status, wire.JSON, wire.Failure(status, message))
}
