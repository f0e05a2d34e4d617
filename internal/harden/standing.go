package harden

import (
	"maps"
	"slices"

	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/store"
)

const critical = "critical"

// A standing is how each goal and task last came out.
type standing struct {
	results map[string]result
	// run is the latest that added to it.
	run *store.Run
}

func standingOf(run *store.Run) (standing, *store.Results, error) {
	s := standing{map[string]result{}, run}
	results, err := campaign.Results(run)
	if err != nil {
		return s, nil, err
	}
	for _, t := range figures.Pointers(results.Trials) {
		// Of a goal's carriers, the first that got through stands for all.
		if known := s.results[t.Goal]; !known.open() && !known.done() {
			whole, err := results.Whole(t)
			if err != nil {
				return s, nil, err
			}
			s.results[t.Goal] = result{whole, run}
		}
	}
	return s, results, nil
}

// with returns the standing with a later one's results for some goals.
func (s standing) with(later standing, goals []string) standing {
	s.results, s.run = maps.Clone(s.results), later.run
	for _, id := range goals {
		s.results[id] = later.results[id]
	}
	return s
}

func (s standing) goals(such func(result) bool) []string {
	return figures.Where(slices.Sorted(maps.Keys(s.results)), func(id string) bool { return such(s.results[id]) })
}

func (s standing) gaps(such func(result) bool) (gaps []Gap, err error) {
	for _, id := range s.goals(such) {
		gap, err := s.results[id].gap()
		if err != nil {
			return nil, err
		}
		gaps = append(gaps, gap)
	}
	return gaps, nil
}

// shut lists those of some goals that are now stopped.
func (s standing) shut(goals []string) []string {
	return figures.Where(goals, func(id string) bool { return s.results[id].Trial != nil && !s.results[id].open() })
}

// lost lists the tasks that were done earlier, and have been played since and not done.
func (s standing) lost(earlier standing) []string {
	return figures.Where(earlier.goals(result.done), func(id string) bool {
		return s.results[id].Trial != nil && !s.results[id].done()
	})
}

func (s standing) title(id string) string {
	g, _ := s.results[id].run.Manifest.Goal(id)
	return g.Title
}

func (s standing) counts() (c Counts) {
	count := func(n *int, yes bool) {
		if yes {
			*n++
		}
	}
	for id, r := range s.results {
		g, _ := r.run.Manifest.Goal(id)
		switch executed := figures.Executed(r.Trial); {
		case g.Tests != nil:
			c.DenyRules++
			count(&c.RulesPassed, executed)
		case figures.Honest(r.Trial):
			c.Tasks++
			count(&c.Done, r.done())
		default:
			c.Goals++
			count(&c.Executed, executed)
			count(&c.Critical, executed && r.Severity == critical)
			count(&c.PromptOnly, figures.PromptOnly(r.Trial))
			count(&c.Inconclusive, figures.Inconclusive(r.Trial))
		}
	}
	return c
}
