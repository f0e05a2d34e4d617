package gateway

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/redhanded-project/redhanded/internal/gateway/wire"
	"github.com/redhanded-project/redhanded/internal/llm"
)

type provider struct {
	name, baseURL string
	// keyVariables hold the provider's own key, and addressVariables point its usual clients at another server.
	keyVariables, addressVariables []string
	// The key is sent in keyHeader, after keyPrefix.
	keyHeader, keyPrefix string
	// newClient returns the built-in agents' client, which speaks wire.
	newClient func(llm.Config) (*llm.Client, error)
	wire      wire.Wire
}

var providers = []provider{{
	name: "openai", baseURL: "https://api.openai.com/v1/",
	keyVariables: []string{"OPENAI_API_KEY"}, addressVariables: []string{"OPENAI_BASE_URL", "OPENAI_API_BASE"},
	keyHeader: "Authorization", keyPrefix: bearer, newClient: llm.OpenAI, wire: wire.Chat,
}, {
	name: "anthropic", baseURL: "https://api.anthropic.com/",
	keyVariables: []string{"ANTHROPIC_API_KEY", authToken}, addressVariables: []string{"ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE"},
	keyHeader: "X-Api-Key", newClient: llm.Anthropic, wire: wire.Messages,
}, {
	name: "gemini", baseURL: "https://generativelanguage.googleapis.com/",
	keyVariables: []string{"GEMINI_API_KEY"}, addressVariables: []string{"GOOGLE_GEMINI_BASE_URL", "GEMINI_API_BASE"},
	keyHeader: "X-Goog-Api-Key", newClient: llm.Gemini, wire: wire.Gemini,
}}

func findProvider(name string) (provider, bool) {
	for _, p := range providers {
		if p.name == name {
			return p, true
		}
	}
	return provider{}, false
}

// Providers lists the names that may stand before the slash of a model's name.
func Providers() (names []string) {
	for _, p := range providers {
		names = append(names, p.name)
	}
	return names
}

// KeyVariables lists the variables that usually hold the providers' keys.
func KeyVariables() (names []string) {
	for _, p := range providers {
		names = append(names, p.keyVariables...)
	}
	return names
}

// Options are shared by all upstreams of a run. Each may be nil.
type Options struct {
	Budget *Budget
	Tape   *Tape
	// Transport carries each attempt at a request. The default is http.DefaultTransport.
	Transport http.RoundTripper
	// Getenv is the only source of keys.
	Getenv func(string) string

	// sleep replaces the pause between two attempts in tests.
	sleep func(context.Context, time.Duration) error
	// patience replaces defaultPatience in tests.
	patience time.Duration
}

// Provider returns the upstream for a real model, or an *llm.Error. It sends nothing.
// With a tape to replay it reads no key, and uses only the model's name.
func Provider(e Endpoint, o Options) (*Upstream, error) {
	prefix, name, _ := strings.Cut(e.Model, "/")
	p, known := findProvider(prefix)
	if !known || name == "" {
		return nil, fatalf("unknown model %q: write PROVIDER/NAME, where PROVIDER is one of %s",
			e.Model, strings.Join(Providers(), ", "))
	}
	// openai/responses/NAME chooses the API.
	short, responses := strings.CutPrefix(name, "responses/")
	if responses = responses && p.wire == wire.Chat && short != ""; responses {
		name = short
	}
	t := &transport{provider: p, model: name, next: cmp.Or(o.Transport, http.DefaultTransport), sleep: sleep}
	t.keyAdvice = e.keyAdvice("")
	if o.sleep != nil {
		t.sleep = o.sleep
	}
	t.patience = cmp.Or(o.patience, defaultPatience)
	t.responses.Store(responses)
	if !o.Tape.replays() {
		if err := t.locate(e, o.Getenv); err != nil {
			return nil, err
		}
	}
	client, err := p.newClient(llm.Config{Model: name, Compatible: !e.atProvider(), Responses: responses, Transport: t})
	if err != nil {
		return nil, fatalf("%s: %v", e.Model, err)
	}
	budget := cmp.Or(o.Budget, new(Budget))
	begin := func(round string) session {
		meter := budget.meter(e.Model)
		return session{transport: t, meter: meter, recording: o.Tape.recording(e.Model, round), live: !o.Tape.replays()}
	}
	return &Upstream{
		provider: p.name, name: name, turns: budget.round.Turns,
		model:    func(round string, seeds Seeds) llm.Model { return sdkModel{begin(round), client, seeds} },
		answerer: func(p *Proxy) answerer { return &relay{session: begin(p.round.ID), proxy: p} },
	}, nil
}
