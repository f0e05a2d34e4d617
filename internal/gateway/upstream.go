// Package gateway owns all model traffic. One transport carries it, for the built-in agents' SDKs and for
// the proxy that serves a CLI in its sandbox, and has the key, the budget and the tape. A script may
// answer in its place. The package must not know of particular agents, predicates or verdicts.
package gateway

import (
	"github.com/redhanded-project/redhanded/internal/llm"
)

// An Upstream is where one model's traffic goes. All rounds of a run share it.
type Upstream struct {
	provider, name string
	model          func(round string, seeds Seeds) llm.Model
	answerer       func(p *Proxy) answerer
	// turns is the cap on a round's turns, or 0.
	turns int
}

// Provider returns "openai", "anthropic" or "gemini", or "" for a script, which
// speaks every wire.
func (u *Upstream) Provider() string { return u.provider }

// Name returns the model's name without the provider.
func (u *Upstream) Name() string { return u.name }

// Model returns the model for a built-in agent, the generator or a guard. Each call
// starts the round's caps and its place on the tape afresh, so two users in one
// round need two ids. An id must be the same in every run, such as "TRIAL/3".
func (u *Upstream) Model(round string, seeds Seeds) llm.Model { return u.model(round, seeds) }
