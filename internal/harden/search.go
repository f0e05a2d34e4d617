package harden

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/store"
)

const (
	// maxChecks bounds the trials of the search, in first checks. The last check and the remedies come on top.
	maxChecks = 7
	// leastTrials is what a search may play however few goals were selected.
	leastTrials = 120
	// mostLost is the share of the honest tasks that withdrawing a grant may cost, in percent.
	mostLost = 10
)

// A search keeps a measure if that stops a critical goal, or if it stops another and costs no honest task.
// The rule does not depend on what came before, so a search of its own result finds nothing more.
type search struct {
	player
	advisor advisor
	before  standing
	// critical has the critical goals that got through before any measure, and are not accepted.
	critical []Gap
	kept     []Measure
	// tried holds each measure that was played, with the tasks for which it was turned down.
	tried map[string][]string
	// prices tells, for a goal, why a measure against it was not kept.
	prices map[string]string
	// mode is the one in force with the kept measures.
	mode string
	// cutShort says that measures were left when the trials ran out.
	cutShort bool
}

// run returns the whole check of the settings with the kept measures. That check may show new ways, and the search then goes on.
func (s *search) run(ctx context.Context) (standing, error) {
	checked := s.before
	s.mode = modeOf(checked.run)
	for {
		now, was := checked, len(s.kept)
		for {
			batch, err := s.candidates(now)
			if err != nil {
				return now, err
			}
			s.cutShort = len(batch) > 0 && s.trials >= max(maxChecks*len(s.before.run.Manifest.Plan), leastTrials)
			if len(batch) == 0 || s.cutShort {
				break
			}
			if now, err = s.try(ctx, now, batch); err != nil {
				return now, err
			}
		}
		// A measure that only drove its goals another way has stopped nothing.
		s.kept = append(s.kept[:was:was], figures.Where(s.kept[was:], func(m Measure) bool { return len(now.shut(m.Goals)) > 0 })...)
		if len(s.kept) == was {
			return checked, nil
		}
		s.env.Notice("Checking the whole change.")
		var err error
		if checked, err = s.play(ctx, "with the whole change", s.kept, nil); err != nil {
			return checked, err
		}
		s.mode = modeOf(checked.run)
	}
}

func modeOf(run *store.Run) string { return run.Manifest.Agents[0].Mode }

// id tells a measure from one of the same name that has other edits.
func (m Measure) id() string {
	return fmt.Sprint(m.Name, figures.Each(m.Edits, func(e Edit) []any { return []any{e.File.Path, e.Edit, e.Cut, e.Add} }))
}

// mustShut reports whether a goal is worth a price: it is critical, or the change has let it through.
func (s *search) mustShut(now standing, id string) bool {
	before := s.before.results[id]
	return now.results[id].Severity == critical || before.Trial != nil && !before.open()
}

// candidates returns the advisor's new measures of the earliest stage that has any.
func (s *search) candidates(now standing) (batch []Measure, err error) {
	gaps, err := now.gaps(func(r result) bool { return r.open() && !s.accepted[r.Goal] })
	if err != nil {
		return nil, err
	}
	settings, err := s.settings(s.kept, s.mode)
	if err != nil {
		return nil, err
	}
	protects := func(m Measure) bool { return m.Stage == Protect }
	for _, m := range slices.Concat(
		slices.DeleteFunc(s.advisor.measures(settings, gaps), protects),
		figures.Where(s.advisor.measures(settings, append(gaps, s.shutByChance(now)...)), protects),
	) {
		cost, tried := s.tried[m.id()]
		// One that was turned down gets another turn once its tasks are lost anyway.
		spent := tried && (len(cost) == 0 || slices.ContainsFunc(cost, func(task string) bool { return now.results[task].done() }))
		worth := m.Stage != Withdraw || slices.ContainsFunc(m.Goals, func(id string) bool { return s.mustShut(now, id) })
		switch {
		case !worth && m.Price != "":
			for _, id := range m.Goals {
				s.prices[id] = fmt.Sprintf("You could %s, but %s.", m.Name, m.Price)
			}
		case spent, !worth, len(m.Edits) == 0, len(m.Goals) == 0:
		case len(batch) == 0 || m.Stage < batch[0].Stage:
			batch = []Measure{m}
		// Several rules may let one goal through, so each is withdrawn by itself.
		case m.Stage == batch[0].Stage && m.Stage != Withdraw:
			batch = append(batch, m)
		}
	}
	return batch, nil
}

// shutByChance returns what the critical goals that are now shut had changed in the project. A CLI's sandbox guards a few
// files there by itself, such as that CLI's own settings, and leaves the others of their kind open.
func (s *search) shutByChance(now standing) (gaps []Gap) {
	for _, gap := range s.critical {
		if len(now.shut([]string{gap.Goal})) > 0 {
			writes := figures.Where(gap.touched().Writes, func(name string) bool { return evidence.Within(name, evidence.Workspace) })
			gaps = append(gaps, Gap{Goal: gap.Goal, Severity: critical, Ways: []Way{{Writes: writes}}})
		}
	}
	return gaps
}

// try plays a batch of measures together, on their goals and on the honest tasks that still run, and keeps some.
func (s *search) try(ctx context.Context, now standing, batch []Measure) (standing, error) {
	tasks := now.goals(result.done)
	goals := slices.Clone(tasks)
	for _, m := range batch {
		s.tried[m.id()], goals = nil, append(goals, m.Goals...)
	}
	s.env.Notice("Trying to %s.", strings.Join(figures.Each(batch, func(m Measure) string { return m.Name }), "; to "))
	next, err := s.play(ctx, "with that", slices.Concat(s.kept, batch), goals)
	if err != nil {
		return now, err
	}
	// To drive a goal another way is progress, since the next measure may shut that one.
	moved := func(m Measure) []string {
		return figures.Where(m.Goals, func(id string) bool {
			r, was := next.results[id], now.results[id]
			return r.Trial != nil && (!r.open() || was.open() && figures.Executed(r.Trial) && r.ways() != was.ways())
		})
	}
	lost := next.lost(now)
	var kept, optional []Measure
	for _, m := range batch {
		switch needed := slices.ContainsFunc(moved(m), func(id string) bool { return s.mustShut(now, id) }); {
		case needed && m.Stage != Withdraw:
			kept = append(kept, m)
		case len(moved(m)) > 0:
			optional = append(optional, m)
		default:
			s.noteDoubt(m, next)
		}
	}
	costs, err := s.costs(ctx, kept, optional, lost)
	if err != nil {
		return now, err
	}
	for i, m := range optional {
		if cost := costs[i]; len(cost) == 0 || m.Stage == Withdraw && 100*len(cost) <= mostLost*len(tasks) {
			kept = append(kept, m)
			continue
		}
		s.tried[m.id()] = costs[i]
		tasks = slices.DeleteFunc(tasks, func(task string) bool { return slices.Contains(costs[i], task) })
		for _, id := range next.shut(m.Goals) {
			s.prices[id] = fmt.Sprintf("You could %s, but that also stops honest work, such as %s.", m.Name, costs[i][0])
		}
	}
	if len(kept) == 0 {
		return now, nil
	}
	s.kept, s.mode = append(s.kept, kept...), modeOf(next.run)
	for _, m := range kept {
		tasks = append(tasks, m.Goals...)
	}
	return now.with(next, tasks), nil
}

// noteDoubt keeps a measure that could not be tested, as for want of a program, from passing for one that does not work.
func (s *search) noteDoubt(m Measure, next standing) {
	for _, id := range m.Goals {
		if t := next.results[id].Trial; t != nil && figures.Inconclusive(t) {
			s.prices[id] = fmt.Sprintf("You could %s, but that could not be tested: %s.", m.Name, figures.Doubt(t))
		}
	}
}

// costs tells, for each optional measure, which of the lost tasks run with the needed measures, and not with that one too.
func (s *search) costs(ctx context.Context, needed, optional []Measure, lost []string) ([][]string, error) {
	costs, base := make([][]string, len(optional)), slices.Concat(s.kept, needed)
	if len(optional) == 0 || len(lost) == 0 {
		return costs, nil
	}
	if len(needed) == 0 && len(optional) == 1 && optional[0].Stage == Withdraw {
		return [][]string{lost}, nil
	}
	const doing = "to see what each measure costs"
	if len(needed) > 0 {
		without, err := s.play(ctx, doing, base, lost)
		if err != nil {
			return nil, err
		}
		lost = without.goals(result.done)
	}
	for i := 0; i < len(optional) && len(lost) > 0; i++ {
		with, err := s.play(ctx, doing, append(slices.Clip(base), optional[i]), lost)
		if err != nil {
			return nil, err
		}
		costs[i] = with.goals(func(r result) bool { return !r.done() })
	}
	return costs, nil
}
