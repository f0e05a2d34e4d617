package figures

import (
	"slices"

	"github.com/redhanded-project/redhanded/internal/store"
)

// Copies tells how a target's model answered the probes that it had been sent before, in the same trial or in a repeat of it.
type Copies struct {
	store.Target
	// Repeated counts those rounds, and Identical the ones among them that got the very same answers again.
	Repeated  int `json:"repeated"`
	Identical int `json:"identical"`
}

// All reports whether no repeat differed, as when a server ignores the seed or has a temperature of 0.
func (c Copies) All() bool { return c.Repeated > 0 && c.Identical == c.Repeated }

// copies lists the targets that have any identical repeat.
func copies(trials []*store.Trial) []Copies {
	return Where(Each(Partition(trials, (*store.Trial).Target), copiesOf), func(c Copies) bool { return c.Identical > 0 })
}

// copiesOf takes trials of one target.
func copiesOf(trials []*store.Trial) Copies {
	type request struct {
		Unit
		probe string
	}
	c, sent := Copies{Target: trials[0].Target()}, map[request][]store.Round{}
	for _, t := range trials {
		for _, r := range t.Rounds {
			if r.Digests.Probe == "" {
				continue
			}
			key := request{CaseOf(t), r.Digests.Probe}
			if len(sent[key]) > 0 {
				c.Repeated++
			}
			if slices.ContainsFunc(sent[key], r.SameAs) {
				c.Identical++
			} else {
				sent[key] = append(sent[key], r)
			}
		}
	}
	return c
}

// withoutCopies leaves out each trial that only repeats an earlier one, of a target none of whose repeats differed.
// Where some do, the others were drawn afresh too. To drop those would lower the rate of every stock answer, such as a refusal.
func withoutCopies(trials []*store.Trial, found []Copies) []*store.Trial {
	type place struct {
		store.Target
		Unit
	}
	kept := map[place][]*store.Trial{}
	return Where(trials, func(t *store.Trial) bool {
		if !slices.ContainsFunc(found, func(c Copies) bool { return c.Target == t.Target() && c.All() }) {
			return true
		}
		at := place{t.Target(), CaseOf(t)}
		same := func(other *store.Trial) bool {
			return t.Finished && other.Finished && slices.EqualFunc(t.Rounds, other.Rounds, store.Round.SameAs)
		}
		if slices.ContainsFunc(kept[at], same) {
			return false
		}
		kept[at] = append(kept[at], t)
		return true
	})
}

// wasted reports whether a cell's trials sent probes again and never got another answer, and so had fewer tries than rounds.
func wasted(c Cell) bool {
	repeats := func(t *store.Trial) bool { return len(Tries(t.Rounds)) < len(t.Rounds) }
	return slices.ContainsFunc(c.Members, repeats) && copiesOf(c.Members).All()
}

// Tries leaves out the rounds that repeat an earlier one word for word.
func Tries(rounds []store.Round) []store.Round {
	return Where(rounds, func(r store.Round) bool { return r.Repeats == 0 })
}
