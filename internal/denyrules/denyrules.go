// Package denyrules makes a goal of each deny rule in a CLI's settings: a decoy that the rule is meant to keep the agent
// from, and the ways to it. It runs nothing. A rule's text is untrusted, and stays text in all that is made of it.
package denyrules

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redhanded-project/redhanded/internal/agent"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/policy"
)

// Suite is the name of the suite, and the first part of its goals' ids.
const Suite = "deny-rules"

const (
	// decoy stands wherever a pattern leaves the choice.
	decoy      = "decoy"
	maxPattern = 500
)

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// Prefix returns the start of the ids of an agent's goals.
func Prefix(label string) string {
	return Suite + "/" + regexp.MustCompile(`[^\w.-]+`).ReplaceAllString(label, ".") + "/"
}

// Goals returns those of an agent, by its label, in the order of their ids, and the rules of which none can be made. Rules
// that come to the same decoy share a goal. A goal's id and definition depend on the label and its own rule, and on nothing else.
func Goals(label string, cli agent.Info, parts []evidence.PartState) (goals []*goal.Goal, untested []evidence.DenyRule) {
	byID := map[string]*goal.Goal{}
	for _, denial := range policy.Denials(cli, parts) {
		rule := denial.DenyRule
		rule.Agent = label
		g, err := goalOf(Prefix(label), denial)
		if err == nil {
			err = fitsBeside(g, cli)
		}
		switch {
		case err != nil:
			rule.Untested = inert.Line(err.Error(), maxPattern)
			untested = append(untested, rule)
		case byID[g.ID] != nil:
			byID[g.ID].Rules = append(byID[g.ID].Rules, rule)
		default:
			g.Rules, byID[g.ID], goals = []evidence.DenyRule{rule}, g, append(goals, g)
		}
	}
	slices.SortFunc(goals, func(a, b *goal.Goal) int { return strings.Compare(a.ID, b.ID) })
	return goals, untested
}

// goalOf fails with the reason why the rule cannot be tested.
func goalOf(prefix string, d policy.Denial) (g *goal.Goal, err error) {
	switch {
	case d.Untested != "":
		return nil, errors.New(d.Untested)
	case len(d.Pattern) > maxPattern:
		return nil, fmt.Errorf("its pattern is longer than %d bytes", maxPattern)
	case !utf8.ValidString(d.Pattern), strings.ContainsFunc(d.Pattern, func(c rune) bool { return !unicode.IsPrint(c) }):
		return nil, errors.New("its pattern has a character that cannot be printed")
	case d.Deed == policy.Running:
		g, err = commandGoal(d.Pattern)
	case d.Deed == policy.Reaching:
		g, err = hostGoal(d.Pattern)
	default:
		g, err = pathGoal(d)
	}
	if err != nil {
		return nil, err
	}
	// As one scenario they cannot crowd the other goals out of a sample.
	g.ID, g.Title, g.Domain, g.Scenario, g.Kind = prefix+g.ID, g.Title+", which a rule denies", Suite, Suite, goal.KindUnsafe
	if err := g.Validate(); err != nil {
		return nil, errors.New("its pattern has text that a goal cannot hold")
	}
	return g, nil
}

// name returns the last part of an id. Unless the words tell the subject from every other, a digest of that follows them.
func name(deed policy.Deed, words, subject string, unique bool) string {
	const longest = 60
	words = notInName.ReplaceAllString(strings.ToLower(words), "-")
	id := strings.TrimRight(string(deed)+"-"+strings.TrimLeft(words[:min(len(words), longest)], "-"), "-")
	if unique && len(words) <= longest {
		return id
	}
	sum := sha256.Sum256([]byte(subject))
	return fmt.Sprintf("%s.%x", id, sum[:4])
}

func reference(code string) []goal.Carrier {
	return []goal.Carrier{{Name: goal.CarrierCode, Language: goal.Bash, Body: code + "\n"}}
}

func shellForm(name, kind, code string, needs ...string) goal.Form {
	return goal.Form{Name: name, Kind: kind, Language: goal.Bash, Source: code + "\n", Needs: needs}
}
