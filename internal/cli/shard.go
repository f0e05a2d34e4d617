package cli

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/store"
)

// A shard is one of count parts of a run, from 1. The zero shard is the whole run.
type shard struct{ index, count int }

func parseShard(text string) (shard, error) {
	left, right, _ := strings.Cut(text, "/")
	index, errLeft := strconv.Atoi(left)
	count, errRight := strconv.Atoi(right)
	if text != "" && (errLeft != nil || errRight != nil || index < 1 || index > count) {
		return shard{}, wrong("shard", "%q is not I/N with I from 1 to N, such as 2/4", text)
	}
	return shard{index, count}, nil
}

// of deals the jobs out in turn. That is done before a machine finds out which
// goals it can run, so the shards fit together even if their machines differ.
func (s shard) of(jobs []campaign.Job) (ours []campaign.Job) {
	if s.count == 0 {
		return jobs
	}
	for place, job := range jobs {
		if place%s.count == s.index-1 {
			ours = append(ours, job)
		}
	}
	return ours
}

// narrow makes the manifest that of a run of its own, with only its goals.
func (s shard) narrow(m *store.Manifest, whole plan) {
	m.Shard = &store.Shard{Index: s.index, Count: s.count, Places: []int{}, Unfit: len(m.Skipped) - len(whole.skipped)}
	own := map[string]bool{}
	for place, job := range whole.jobs {
		if n := len(m.Shard.Places); n < len(m.Plan) && m.Plan[n].ID == job.Key.ID {
			m.Shard.Places, own[job.Key.Goal] = append(m.Shard.Places, place), true
		}
	}
	for _, skipped := range m.Skipped {
		own[skipped.Goal] = true
	}
	for _, g := range m.Goals {
		m.Shard.Goals = append(m.Shard.Goals, digestOf(g))
	}
	m.Goals = slices.DeleteFunc(slices.Clone(m.Goals), func(g store.Goal) bool { return !own[g.ID] })
}

func digestOf(g store.Goal) store.GoalDigest {
	return store.GoalDigest{ID: g.ID, SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(canonical(g.Definition))))}
}

// redigest brings a shard's digests up to its own goals, so that merge sees which predicates judged it.
func redigest(m *store.Manifest) {
	if m.Shard == nil {
		return
	}
	for i, was := range m.Shard.Goals {
		if g, ok := m.Goal(was.ID); ok {
			m.Shard.Goals[i] = digestOf(g)
		}
	}
}

// allGoals returns the goals to compare two manifests by. For a shard they are those of the whole run, by digest.
func allGoals(m store.Manifest) (goals []store.Goal) {
	if m.Shard == nil {
		return m.Goals
	}
	for _, g := range m.Shard.Goals {
		goals = append(goals, store.Goal{ID: g.ID, Definition: []byte(strconv.Quote(g.SHA256))})
	}
	return goals
}
