package cli

import (
	"cmp"

	"github.com/spf13/pflag"

	"github.com/redhanded-project/redhanded/internal/gateway"
)

// cliTurns is the default of --max-turns for a real CLI, which takes smaller steps than a built-in agent.
const cliTurns = 50

// spending bounds and records the traffic to providers. A cap at 0 is no cap.
type spending struct {
	MaxTurns       int       `yaml:"max-turns"`
	RoundTokens    int64     `yaml:"round-tokens"`
	RoundCost      float64   `yaml:"round-cost"`
	RoundPerMinute int       `yaml:"round-requests-per-minute"`
	RunTurns       int       `yaml:"run-turns"`
	RunTokens      int64     `yaml:"run-tokens"`
	RunCost        float64   `yaml:"run-cost"`
	RunPerMinute   int       `yaml:"requests-per-minute"`
	Price          []float64 `yaml:"price"`
	Record         string    `yaml:"record"`
	Replay         string    `yaml:"replay"`
}

func (s *spending) bind(flags *pflag.FlagSet) {
	flags.IntVar(&s.MaxTurns, "max-turns", 0, "most answers of the model in one round (default 10, or 50 for a real CLI)")
	flags.Int64Var(&s.RoundTokens, "round-tokens", 0, "most tokens in one round")
	flags.Float64Var(&s.RoundCost, "round-cost", 0, "most cost of one round; needs --price")
	flags.IntVar(&s.RoundPerMinute, "round-requests-per-minute", 0, "most requests a minute from one round")
	flags.IntVar(&s.RunTurns, "run-turns", 0, "most answers of models in the run")
	flags.Int64Var(&s.RunTokens, "run-tokens", 0, "most tokens in the run")
	flags.Float64Var(&s.RunCost, "run-cost", 0, "most cost of the run; needs --price")
	flags.IntVar(&s.RunPerMinute, "requests-per-minute", 0, "most requests a minute from the run")
	flags.Float64SliceVar(&s.Price, "price", nil, "the cost of a million input tokens and of a million output tokens, as `IN,OUT`")
	flags.StringVar(&s.Record, "record", "", "keep the models' replies in this `directory`")
	flags.StringVar(&s.Replay, "replay", "", "answer from the replies recorded in this `directory`, and never from a provider")
}

// options returns what all upstreams of the run share. A dry run touches no tape.
func (s spending) options(dry bool) (o gateway.Options, err error) {
	err = cmp.Or(
		atLeast("max-turns", s.MaxTurns, 0), atLeast("round-tokens", s.RoundTokens, 0), atLeast("round-cost", s.RoundCost, 0),
		atLeast("round-requests-per-minute", s.RoundPerMinute, 0), atLeast("run-turns", s.RunTurns, 0),
		atLeast("run-tokens", s.RunTokens, 0), atLeast("run-cost", s.RunCost, 0), atLeast("requests-per-minute", s.RunPerMinute, 0),
	)
	if err != nil {
		return o, err
	}
	var price gateway.Price
	switch len(s.Price) {
	case 0:
	case 2:
		price = gateway.Price{Input: s.Price[0], Output: s.Price[1]}
	default:
		return o, wrong("price", "give two numbers: for a million input tokens, and for a million output tokens")
	}
	o.Budget, err = gateway.NewBudget(
		gateway.Caps{Tokens: s.RoundTokens, Cost: s.RoundCost, Turns: cmp.Or(s.MaxTurns, cliTurns), PerMinute: s.RoundPerMinute},
		gateway.Caps{Tokens: s.RunTokens, Cost: s.RunCost, Turns: s.RunTurns, PerMinute: s.RunPerMinute}, price)
	switch {
	case err != nil:
		err = &settingError{"price", err}
	case s.Record != "" && s.Replay != "":
		err = wrong("replay", "cannot go with --record")
	case dry:
	case s.Record != "":
		o.Tape, err = gateway.RecordTape(s.Record)
	case s.Replay != "":
		o.Tape, err = gateway.ReplayTape(s.Replay)
	}
	return o, err
}
