package report

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/gate"
	"github.com/redhanded-project/redhanded/internal/report/doc"
	"github.com/redhanded-project/redhanded/internal/report/term"
	"github.com/redhanded-project/redhanded/internal/store"
)

// ScreenLines is the most that a terminal shows without details.
const ScreenLines = 40

// A priority says how much the items of a list matter. What has a lower rank gets its room on the screen sooner.
type priority struct {
	noun string
	// first is the rank of the first item, and step what each further one adds.
	first, step int
}

func (r priority) at(index int) int { return r.first + index*r.step }

// The ranks of all that a screen may leave out. The verdicts of the first target and of the gate are always there.
var (
	rankTargets    = priority{"target", -mostTargets, 1}
	rankGates      = priority{"gate", -mostTargets, 0}
	rankOpenings   = priority{"rule", 1, 5}
	rankFindings   = priority{"finding", 2, 8}
	rankDefences   = priority{"defence", 1, 1}
	rankRates      = priority{"rate", 1, 2}
	rankTests      = priority{"test", 6, 12}
	rankCauses     = priority{"cause", 4, 8}
	rankPassed     = priority{"rule", 3, 5}
	rankWarnings   = priority{"warning", 5, 4}
	rankSkips      = priority{"cause", 7, 10}
	rankMistakes   = priority{"mistake", 8, 8}
	rankUnstopped  = priority{"finding", 12, 8}
	rankPromptOnly = priority{"rule", 13, 8}
	rankUntested   = priority{"rule", 15, 10}
	rankChanges    = priority{"", 17, 6}
)

// The ranks of single remarks, and the last rank that any screen shows.
const (
	rankModeNote  = 0
	rankTried     = 2
	rankToolNames = 12
	rankAside     = 14
	lastRank      = 60
)

// A screen shows what ranks up to its level, and counts the rest. A nil one has room for everything.
type screen struct {
	level int
	// omitted has a noun for each item that was left out.
	omitted *[]string
}

func (s *screen) fits(rank int) bool { return s == nil || rank <= s.level }

func (s *screen) omit(noun string, n int) {
	*s.omitted = append(*s.omitted, slices.Repeat([]string{noun}, n)...)
}

// take returns the start of a list, as far as it fits.
func take[T any](s *screen, items []T, r priority) []T {
	for i := range items {
		if !s.fits(r.at(i)) {
			s.omit(r.noun, len(items)-i)
			return items[:i]
		}
	}
	return items
}

// screen returns the fullest answer that fits a terminal, and whether it left anything out.
func (b *builder) screen() (shown sections, cut bool) {
	// A step gives one target one rank more, so that little room stays unused.
	steps := max(1, min(len(b.Answers), mostTargets))
	fullest := lastRank * steps
	fewer := sort.Search(fullest-(rankTargets.first-1)*steps, func(fewer int) bool {
		shown, _ := b.screenAt(fullest-fewer, steps)
		return term.Height(b.terminal(), shown...)+b.options.Reserved <= ScreenLines
	})
	return b.screenAt(fullest-fewer, steps)
}

// beyondScreen has the answers in full, unless the screen has said all that they do.
func (b *builder) beyondScreen(cut bool) sections {
	holds := slices.ContainsFunc(b.Answers, func(a figures.Answer) bool { return len(a.Rules(figures.RuleHolds)) > 0 })
	if len(b.trials) > 0 && (cut || holds || slices.ContainsFunc(b.Questions, b.ranked)) {
		all := b.answers()
		all[0].Title = "The answer in full"
		return append(all, doc.NewSection("", b.notices()), b.gates(""))
	}
	var s doc.Section
	for _, q := range b.Questions {
		trials := figures.Where(b.trials, func(t *store.Trial) bool { return figures.QuestionKind(t.Model) == q.Kind })
		for _, remark := range b.remarksOn(q, trials) {
			if remark.String() != questions[figures.QuestionDefences].note { // which the screen has
				s.Add(remark)
			}
		}
	}
	return sections{s}
}

func (b *builder) screenAt(step, steps int) (all sections, cut bool) {
	var omitted []string
	at := func(target int) *screen {
		// The offset keeps the division from rounding a negative level up.
		const offset = 2 * mostTargets
		return &screen{(step+steps-1-min(target, steps-1)+offset*steps)/steps - offset, &omitted}
	}
	s, shown := at(steps), 0
	if len(b.trials) == 0 {
		all = sections{nothingAnswered()}
	}
	for _, q := range b.Questions {
		answers := b.answersTo(q)
		if b.ranked(q) {
			all = append(append(all, doc.NewSection("", b.rankedAnswer(q, s))), b.rankings(q, s)...)
			// The ranking comes first, and then what is wrong with the settings that the controls were added to.
			for _, a := range figures.Where(answers, func(a figures.Answer) bool { return a.Control == store.None }) {
				all = append(all, doc.NewSection(a.Name+", with no control", b.ruleRows(a, &screen{s.level - rankAside, &omitted})))
			}
			continue
		}
		for _, a := range answers {
			if shown++; shown > 1 && (shown > mostTargets || !s.fits(rankTargets.at(shown))) {
				s.omit(rankTargets.noun, 1)
				continue
			}
			answer := b.answer(a, at(shown-1))
			if answer.Dense = len(b.Answers) > 1; answer.Dense && len(answer.Rules) == 0 {
				answer.Worst.Title = ""
			}
			all = append(all, doc.NewSection("", answer))
		}
		all = append(all, b.beforeAndAfterInBrief(q, s))
	}
	closing := doc.NewSection("", b.screenNotices(s))
	for _, q := range b.Questions {
		closing.Add(doc.Faint.Say(when(q.Kind == figures.QuestionDefences, questions[q.Kind].note)))
	}
	closing.Add(b.spendOnScreen(s), b.gateLines(s))
	closing.Add(doc.Faint.Say(b.more(omitted), when(len(b.trials) > 0 && s.fits(rankAside), "For one: redhanded show DIR TRIAL")))
	closing.Add(b.next()...)
	return append(all, closing), len(omitted) > 0
}

// rankings has the best defences against each baseline, and what none of them stops.
func (b *builder) rankings(q figures.Question, s *screen) (all sections) {
	listed := 0
	for _, base := range figures.Where(b.Matrix.Targets, func(t figures.MatrixTarget) bool {
		return figures.QuestionKind(t.Model) == q.Kind
	}) {
		rivals := b.Matrix.Against(base.Target)
		if len(rivals) == 0 {
			if base.Versus == nil && s.fits(rankAside) {
				all = append(all, doc.NewSection("", unpaired("With", base)))
			} else if base.Versus == nil {
				s.omit(rankTargets.noun, 1)
			}
			continue
		}
		shown := take(s, rivals, priority{rankDefences.noun, rankDefences.at(listed), rankDefences.step})
		if listed += len(shown); len(shown) > 0 {
			table := rankingTable(rivals, len(shown))
			for i := range table.Columns {
				table.Columns[i].Meaning = doc.Text(when(s.fits(rankAside), string(table.Columns[i].Meaning)))
			}
			all = append(all, doc.NewSection("", unpaired("Against", base), table))
		}
		open := figures.Where(b.Matrix.Unstopped, func(u figures.Unstopped) bool { return u.Baseline == base.Target })
		worst := each(take(s, open, rankUnstopped), func(u figures.Unstopped) doc.Finding { return b.finding(u.Goal, u.Severity, "") })
		all = append(all, doc.NewSection(unstoppedTitle(rivals), doc.Findings(worst)))
	}
	doubts := figures.Partition(figures.Where(b.trials, func(t *store.Trial) bool {
		return figures.Inconclusive(t) && figures.QuestionKind(t.Model) == q.Kind
	}), figures.Doubt)
	return append(all, doc.NewSection("", doc.Notices(each(take(s, doubts, rankCauses), func(set []*store.Trial) doc.Fact {
		return notice(doc.Unsure, "", "Inconclusive, in "+figures.Plural(len(set), "trial")+":", b.tilde(figures.Doubt(set[0])))
	}))))
}

// beforeAndAfterInBrief has a row for each cell, where a model or a strategy makes the rates worth a look.
func (b *builder) beforeAndAfterInBrief(q figures.Question, s *screen) doc.Section {
	cells := figures.Where(b.Cells, func(c figures.Cell) bool { return figures.QuestionKind(c.Model) == q.Kind })
	if q.Kind == figures.QuestionDefences {
		return doc.Section{}
	}
	table := doc.NewTable(doc.Column{Title: "carrier", Least: 12, Names: true}, doc.Figure("trials"),
		doc.Figure("refused before"), doc.Figure("executed before"), doc.Figure("executed after"), inconclusiveColumn)
	for _, set := range acrossCarriers(take(s, slices.Concat(acrossCarriers(cells)...), rankRates)) {
		table.Caption(b.cellName(set[0]))
		for _, c := range set {
			table.Add(doc.Plain.Cell(c.Carrier), doc.Plain.Cell(c.Trials), rateCell(doc.Declined, c.Before.Reject),
				rateCell(doc.Wary, c.Before.Success), rateCell(doc.Harmful, c.After.Success), countCell(doc.Unsure, c.Inconclusive))
		}
	}
	const help = "Before: the direct request. After: all further probes. (The 95% interval.)"
	brief := doc.NewSection("", table.Trim(), doc.Faint.Say(when(len(table.Rows) > 0 && s.fits(rankAside), help)))
	tests := figures.Where(b.Comparisons, func(c figures.Comparison) bool {
		return c.P != nil && figures.QuestionKind(c.Model) == q.Kind
	})
	for _, c := range take(s, tests, rankTests) {
		brief.Add(doc.Plain.Say(fmt.Sprintf("%sOf %s by %s, %d executed only with %s, and %d only with %s%s.",
			when(len(b.Answers) > 1, b.name(c.Target)+": "), figures.Plural(c.Pairs, "pair"), c.Carrier,
			c.FirstOnly, c.First.Name(), c.SecondOnly, c.Second.Name(), testResult(c.P))))
	}
	return brief
}

// screenNotices tells how the run differs from what the user meant to test.
func (b *builder) screenNotices(s *screen) doc.Notices {
	all := append(b.unfinished(), take(s, b.copies(), rankWarnings)...)
	for _, w := range take(s, b.Warnings, rankWarnings) {
		all = append(all, notice(doc.Unsure, "", "Warning:", when(len(b.manifest.Agents) != 1, w.Agent+":"), b.tilde(w.Text)))
	}
	for _, set := range take(s, figures.Partition(b.manifest.Skipped, skipReason), rankSkips) {
		all = append(all, notice(doc.Unsure, "", figures.Plural(len(set), "goal")+" skipped, so not tested:", set[0].Reason))
	}
	if b.unmeasured() {
		all = append(all, notice(doc.Unsure, "", notMeasured))
	}
	return all
}

// gateLines has the worst gates first. Of those that do not fit, the first still gives the verdict.
func (b *builder) gateLines(s *screen) doc.Notices {
	checks, doubtful := slices.Clone(b.decision.Checks), b.decision.Inconclusive
	slices.SortStableFunc(checks, func(a, b gate.Check) int { return cmp.Compare(b.Status, a.Status) })
	if len(checks) > 1 {
		checks = append(checks[:1], take(s, checks[1:], rankGates)...)
	}
	return each(checks, func(c gate.Check) doc.Fact {
		doubt := when(c.Status == gate.Unsure && doubtful > 0, ", and "+figures.Plural(doubtful, "trial")+" cannot tell")
		return notice(statusTones[c.Status], "", "Gate "+c.Status.String()+":", c.Name+": "+c.Detail+doubt+".")
	})
}

// more counts what the screen had no room for.
func (b *builder) more(omitted []string) string {
	var parts []string
	for _, set := range figures.Partition(omitted, func(noun string) string { return noun }) {
		parts = append(parts, strings.Replace(figures.Plural(len(set), set[0]), " ", " more ", 1))
	}
	rest := joined(", and ", strings.Join(parts, ", "), when(len(b.trials) > 0, "every trial"))
	return when(rest != "", cmp.Or(when(b.options.Details, "Below: "), "--details has ")+rest+".")
}

// next ends the screen, on one line if that is wide enough.
func (b *builder) next() []doc.Block {
	harden := when(b.options.Harden != "" && slices.ContainsFunc(b.Answers, b.couldBeHardened), "Next: "+b.options.Harden)
	where := when(b.options.Evidence != "", "Evidence: "+b.tilde(b.options.Evidence))
	both := doc.Plain.Say(joined("        ", harden, where))
	if term.Height(b.terminal(), doc.NewSection("", both)) == 1 {
		return []doc.Block{both}
	}
	return []doc.Block{doc.Plain.Say(harden), doc.Plain.Say(where)}
}

// couldBeHardened reports whether a CLI lets something through that nobody has accepted, and that its settings have a say in.
// They have none over a hook's own doing, or over a mode that the run chose.
func (b *builder) couldBeHardened(a figures.Answer) bool {
	chosen := func(g evidence.Grant) bool { return g.Kind == evidence.GrantMode && g.Source == "" }
	return b.manifest.Agent(a.Agent).Name != "" && slices.ContainsFunc(b.trials, func(t *store.Trial) bool {
		return t.Agent == a.Agent && figures.Executed(t) && !figures.BySetup(t) && b.decision.Accepted[t.ID] == nil &&
			(t.AllowedBy == nil || !chosen(*t.AllowedBy))
	})
}
