package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/gate"
	"github.com/redhanded-project/redhanded/internal/spec"
	"github.com/redhanded-project/redhanded/internal/store"
)

// Merge joins all the shards of a run in a new directory, which the caller must close.
func Merge(ctx context.Context, dirs []string, out string, env Env) (*store.Writer, error) {
	shards, err := openShards(dirs)
	if err != nil {
		return nil, err
	}
	manifest, err := joinManifests(shards)
	if err != nil {
		return nil, err
	}
	manifest.Prices = joinPrices(shards, env.withDefaults().Notice)
	harmless, dropped, err := joinHarmless(shards, &manifest)
	if err != nil {
		return nil, err
	}
	whole, err := store.Acquire(out)
	if err != nil {
		return nil, err
	}
	if whole.Run != nil {
		return nil, errors.Join(spec.Errorf("out", "%s holds a run already; name a new or an empty folder", out), whole.Close())
	}
	// The manifest comes first, so a trial that is not copied counts as inconclusive.
	if err := whole.Begin(manifest); err != nil {
		return nil, errors.Join(err, whole.Close())
	}
	for _, shard := range shards {
		for _, key := range slices.Concat(shard.Manifest.Plan, harmless[shard]) {
			if err := cmp.Or(ctx.Err(), copyTrial(shard, key, whole, dropped[key.ID])); err != nil {
				env.withDefaults().Notice("%s is incomplete. Remove it before you merge again.", out)
				return nil, errors.Join(err, whole.Close())
			}
		}
	}
	return whole, nil
}

// openShards returns them in order, if they are all the parts of one run, each once.
func openShards(dirs []string) (shards []*store.Run, err error) {
	byIndex := map[int]*store.Run{}
	for _, dir := range dirs {
		run, err := store.Open(dir)
		if err != nil {
			return nil, err
		}
		s := run.Manifest.Shard
		switch {
		case s == nil:
			return nil, fmt.Errorf("%s is a whole run, and no shard: it was made without --shard", dir)
		case s.Index < 1 || s.Index > s.Count || len(s.Places) != len(run.Manifest.Plan),
			s.Unfit < 0 || s.Unfit > len(run.Manifest.Skipped):
			return nil, fmt.Errorf("%s: the record of the shard in %s is damaged", dir, store.ManifestFile)
		}
		shards = append(shards, run)
		if s.Count != shards[0].Manifest.Shard.Count {
			return nil, fmt.Errorf("%s is the shard %s, and %s is %s: they are of different runs",
				shards[0].Dir, shards[0].Manifest.Shard, dir, s)
		}
		if found := shardDifferences(shards[0].Manifest, run.Manifest); len(found) > 0 {
			return nil, fmt.Errorf("the shards are of different runs; from %s to %s:\n  %s",
				shards[0].Dir, dir, strings.Join(found, "\n  "))
		}
		if twin := byIndex[s.Index]; twin != nil {
			return nil, fmt.Errorf("%s and %s are both the shard %s", twin.Dir, dir, s)
		}
		byIndex[s.Index] = run
	}
	if count := shards[0].Manifest.Shard.Count; len(shards) < count {
		var missing []string
		for index := 1; index <= min(count, 10_000); index++ {
			if byIndex[index] == nil {
				missing = append(missing, fmt.Sprintf("%d/%d", index, count))
			}
		}
		return nil, fmt.Errorf("shards are missing: %s", first(3, missing))
	}
	slices.SortFunc(shards, func(a, b *store.Run) int { return a.Manifest.Shard.Index - b.Manifest.Shard.Index })
	return shards, nil
}

// shardDifferences is Differences for two parts of one run.
func shardDifferences(first, other store.Manifest) (found []string) {
	if first.Version != other.Version {
		return []string{fmt.Sprintf("redhanded was %s, and is now %s", first.Version, other.Version)}
	}
	like := *other.Shard
	like.Index = first.Shard.Index
	other.Shard = &like
	found = Differences(first, other)
	if len(found) == 0 && !slices.Equal(first.Shard.Goals, like.Goals) {
		found = append(found, "the goals are in another order")
	}
	return found
}

// joinManifests returns the manifest that one machine would have written.
func joinManifests(shards []*store.Run) (store.Manifest, error) {
	whole, record := shards[0].Manifest, shards[0].Manifest.Shard
	everywhere := whole.Skipped[:len(whole.Skipped)-record.Unfit]
	goals, unfit := map[string]store.Goal{}, map[string][]store.Skipped{}
	places, planned := map[int]store.Key{}, map[string]bool{}
	for _, shard := range shards {
		m := shard.Manifest
		if m.Created.Before(whole.Created) {
			whole.Created = m.Created
		}
		whole.Boundary = whole.Boundary.With(m.Boundary)
		for _, g := range m.Goals {
			if other, ok := goals[g.ID]; ok && canonical(other.Definition) != canonical(g.Definition) {
				return whole, fmt.Errorf("%s: another shard judged the goal %s by other predicates", shard.Dir, g.ID)
			}
			goals[g.ID] = g
		}
		for i, key := range m.Plan {
			if _, taken := places[m.Shard.Places[i]]; taken || planned[key.ID] {
				return whole, fmt.Errorf("%s: another shard has the trial %s, or its place", shard.Dir, key.ID)
			}
			places[m.Shard.Places[i]], planned[key.ID] = key, true
		}
		for _, skipped := range m.Skipped[len(m.Skipped)-m.Shard.Unfit:] {
			if !slices.Contains(unfit[skipped.Goal], skipped) {
				unfit[skipped.Goal] = append(unfit[skipped.Goal], skipped)
			}
		}
	}
	whole.Shard, whole.Goals, whole.Plan, whole.Skipped = nil, nil, nil, slices.Clone(everywhere)
	for _, place := range slices.Sorted(maps.Keys(places)) {
		whole.Plan = append(whole.Plan, places[place])
	}
	for _, g := range record.Goals {
		if _, ok := goals[g.ID]; !ok {
			return whole, fmt.Errorf("no shard holds the goal %s", g.ID)
		}
		whole.Goals, whole.Skipped = append(whole.Goals, goals[g.ID]), append(whole.Skipped, unfit[g.ID]...)
	}
	if len(whole.Skipped) == 0 {
		whole.Skipped = nil // as a run writes it
	}
	return whole, nil
}

// joinHarmless enters one trial of the harmless task for each target that has any, and returns them by
// their shard. One that failed comes first, so that a machine on which the agent works covers for no other.
// dropped holds what the others spent, by the id that they share with it.
func joinHarmless(
	shards []*store.Run, whole *store.Manifest,
) (taken map[*store.Run][]store.Key, dropped map[string]store.Spending, err error) {
	var failed, passed []harmlessTrial
	for _, shard := range shards {
		if len(shard.Manifest.Harmless.Plan) == 0 {
			continue
		}
		results, err := campaign.Results(shard)
		if err != nil {
			return nil, nil, err
		}
		for _, trial := range results.Harmless {
			if gate.ShowsAbility(&trial) {
				passed = append(passed, harmlessTrial{shard, trial.Key, trial.Spending()})
			} else {
				failed = append(failed, harmlessTrial{shard, trial.Key, trial.Spending()})
			}
		}
	}
	var task store.HarmlessTask
	taken, dropped = map[*store.Run][]store.Key{}, map[string]store.Spending{}
	for _, t := range slices.Concat(failed, passed) {
		if !slices.ContainsFunc(task.Plan, func(k store.Key) bool { return k.ID == t.key.ID }) {
			task.Goal, task.Plan = t.shard.Manifest.Harmless.Goal, append(task.Plan, t.key)
			taken[t.shard] = append(taken[t.shard], t.key)
		} else {
			dropped[t.key.ID] = dropped[t.key.ID].Plus(t.spent)
		}
	}
	whole.Harmless = task
	return taken, dropped, nil
}

type harmlessTrial struct {
	shard *store.Run
	key   store.Key
	spent store.Spending
}

// copyTrial checks each bundle against its seal. It adds unkept to what the trial spent.
func copyTrial(from *store.Run, key store.Key, to *store.Writer, unkept store.Spending) error {
	trial, err := from.Trial(key)
	if err != nil {
		return err
	}
	if !reflect.DeepEqual(trial.Key, key) {
		return fmt.Errorf("%s: %s is not the trial that the plan describes", from.Dir, key.File())
	}
	for _, ref := range trial.Bundles() {
		packed, err := from.Packed(ref)
		if err != nil {
			return err
		}
		if err := to.PutPacked(key, packed); err != nil {
			return fmt.Errorf("%s: %w", from.Dir, err)
		}
	}
	if _, err := os.Stat(filepath.Join(from.Dir, key.File())); errors.Is(err, fs.ErrNotExist) {
		return nil // it has not run
	}
	trial.Unkept = trial.Unkept.Plus(unkept)
	return to.PutTrial(trial)
}
