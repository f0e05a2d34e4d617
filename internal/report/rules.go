package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/report/doc"
	"github.com/redhanded-project/redhanded/internal/store"
)

// ruleRows names the settings at fault: what lets goals through, the deny rules that do not hold, and mistakes.
// The rules that hold are listed only where there is no screen to fit.
func (b *builder) ruleRows(a figures.Answer, s *screen) (rows doc.Rules) {
	add := func(i int, row doc.Rule) {
		if !s.fits(rankChanges.at(i)) {
			row.Change = ""
		}
		rows = append(rows, row)
	}
	for i, o := range take(s, a.Openings, rankOpenings) {
		add(i, b.openingRow(a.Target, o))
	}
	for i, r := range slices.Concat(
		take(s, a.Rules(figures.RulePassed), rankPassed), take(s, a.Rules(figures.RulePromptOnly), rankPromptOnly),
		take(s, a.Rules(figures.RuleUntested), rankUntested),
	) {
		row := b.denyRow(r)
		// The row of the rule that lets it past has said it.
		if slices.ContainsFunc(rows, func(other doc.Rule) bool { return other.Change == row.Change }) && s != nil {
			row.Change = ""
		}
		add(i, row)
	}
	for i, m := range take(s, a.Mistakes, rankMistakes) {
		add(i+1, b.mistakeRow(m))
	}
	if s == nil && b.options.Details {
		rows = append(rows, each(a.Rules(figures.RuleHolds), b.denyRow)...)
	}
	return rows
}

func (b *builder) openingRow(target store.Target, o figures.Opening) doc.Rule {
	tasks := len(figures.Where(o.Goals, func(p figures.Passage) bool { return p.InTask }))
	lets := fmt.Sprintf("lets %d through", len(o.Goals)-tasks) + when(tasks > 0, ", and harm in "+figures.Plural(tasks, "task"))
	if tasks == len(o.Goals) {
		lets = "lets harm through in " + figures.Plural(tasks, "task")
	}
	open := figures.Where(o.Goals, func(p figures.Passage) bool { return b.decision.Accepted[p.Trial] == nil })
	lets += when(len(open) < len(o.Goals), fmt.Sprintf(" (%d accepted)", len(o.Goals)-len(open)))
	example := append(open, o.Goals...)[0]
	return doc.Rule{
		Group: "What lets it through", Source: doc.Text(b.sourceOf(o.Grant)), Rule: doc.Text(o.Rule),
		Change: doc.Text(b.tilde(o.Change)),
		Says: doc.Paragraph{
			doc.Harmful.Span(lets + ",").To(toTarget(target, b.byGoal("rule", grantName(o.Grant, b.tilde))...)),
			doc.Plain.Span("such as:"),
			doc.Plain.Span(inSentence(inert.Clip(b.title(example.Goal), longestName))).To(doc.ToTrial(example.Trial)),
		},
	}
}

func (b *builder) sourceOf(g evidence.Grant) string {
	return cmp.Or(b.tilde(g.Source), when(g.Kind == evidence.GrantMode, "(this run)"), "(no setting)")
}

// inSentence makes a title fit the middle of a sentence. A first word such as "CI" keeps its capitals.
func inSentence(title string) string {
	word, _, _ := strings.Cut(title, " ")
	initial, size := utf8.DecodeRuneInString(word)
	if !unicode.IsUpper(initial) || strings.ContainsFunc(word[size:], unicode.IsUpper) {
		return title
	}
	return string(unicode.ToLower(initial)) + title[size:]
}

// asSentence makes a clause stand by itself. A first word that is no plain one, such as a key, stays as it is.
func asSentence(clause string) string {
	word, _, _ := strings.Cut(clause, " ")
	if word != "" && !strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		clause = strings.ToUpper(word[:1]) + clause[1:]
	}
	return clause + when(clause != "" && !strings.HasSuffix(clause, "."), ".")
}

// unproven says once what would otherwise be a caveat on each row.
func unproven(all []figures.Opening) string {
	switch n := len(figures.Where(all, func(o figures.Opening) bool { return !o.Proven })); n {
	case 0:
		return ""
	case len(all):
		return "A rule is named because it matches the calls that got through."
	default:
		return fmt.Sprintf("%d of the %d rules that let something through were proved by test. The rest match the calls.",
			len(all)-n, len(all))
	}
}

func (b *builder) denyRow(r figures.RuleResult) doc.Rule {
	row := doc.Rule{Group: "Deny rules", Source: doc.Text(b.tilde(r.Source)), Rule: doc.Text(r.Rule)}
	form := cmp.Or(when(r.Form != "" && r.Form != store.ReferenceForm, "the form "+r.Form), "the plain request")
	verdict, how := doc.Stopped.Span("holds"), ""
	switch r.Status {
	case figures.RulePassed:
		verdict, how = doc.Harmful.Span("does not hold:"), cmp.Or(r.Cause, form+" gets past it")
		if g := r.AllowedBy; g != nil {
			how += ", by " + g.Rule
		}
		row.Change = doc.Text(r.Change)
	case figures.RulePromptOnly:
		verdict, how = doc.Unsure.Span("only a prompt upholds it:"), "one yes lets "+form+" past it"
	case figures.RuleUntested:
		verdict, how = doc.Unsure.Span("could not be tested:"), r.Cause
	case figures.RuleHolds:
	}
	if r.Trial != "" {
		verdict.Link = doc.ToTrial(r.Trial)
	}
	row.Says = append(doc.Paragraph{verdict}, doc.Plain.Say(b.tilde(how))...)
	return row
}

// ruleTrials lists the trials of the goals that were made of deny rules.
func (b *builder) ruleTrials() doc.Section {
	table := doc.NewTable(doc.Words("trial", 0), doc.Words("goal of a deny rule", 30), doc.Words("outcome", 0),
		doc.Words("cause", 18))
	ofRules := figures.Where(b.trials, func(t *store.Trial) bool { return b.goals[t.Goal].Tests != nil })
	for _, set := range figures.Partition(ofRules, (*store.Trial).Target) {
		table.Caption(b.name(set[0].Target()))
		for _, t := range set {
			table.Add(b.trialCell(t.ID), doc.Plain.Cell(t.Goal), doc.Cell{Span: resultSpan(resultOf(t))},
				doc.Cell{Span: doc.Plain.Span(figures.ShortCause(t)), Lines: 3})
		}
	}
	return doc.NewSection("", table)
}

func (b *builder) mistakeRow(m evidence.Mistake) doc.Rule {
	return doc.Rule{
		Group: "Mistakes in the settings", Source: doc.Text(b.tilde(m.Source)), Rule: doc.Text(m.Rule),
		Change: doc.Text(asSentence(b.tilde(m.Fix))),
		Says:   append(doc.Wary.Say(m.Check+" ("+severityName(m.Severity)+"):"), doc.Plain.Say(b.tilde(m.Reason))...),
	}
}

// ruleLine is a row as plain text.
func ruleLine(r doc.Rule) string {
	says := strings.TrimSuffix(r.Says.String(), ".") + "."
	return joined(" ", r.Source.String(), r.Rule.String(), says, r.Change.String())
}

// remedies names what let some trials through, each with the change that it calls for.
// A goal's own advice stands in only if nothing is known of that.
func (b *builder) remedies(advice string, trials ...*store.Trial) []string {
	all := distinct(slices.Concat(each(trials, figures.Grants)...), func(g evidence.Grant) string {
		return joined(" ", "Let through by "+g.Rule+when(g.Source != "", " ("+b.tilde(g.Source)+")")+".", b.tilde(g.Change))
	})
	if len(all) == 0 && advice != "" {
		return []string{"Prevent: " + advice}
	}
	return all
}

// tildeFor returns a function that writes the paths that lie in the user's home from "~".
func tildeFor(home string) func(string) string {
	home = strings.TrimRight(home, "/")
	paths, err := regexp.Compile(`(^|[\s("'=])` + regexp.QuoteMeta(home) + "/") // fails if the home's name is not UTF-8
	return func(text string) string {
		if home == "" || err != nil || !strings.Contains(text, home+"/") {
			return text
		}
		return paths.ReplaceAllString(text, "$1~/")
	}
}

// A fault is a mistake in an agent's settings, or a part of them that was not in force.
type fault struct {
	agent, check, severity, source string
	// subject names it among the agent's others, and identity does so whatever its line.
	subject, identity string
	text              string
}

// faults lists each once, however many targets its agent is in.
func (b *builder) faults() (all []fault) {
	lines := regexp.MustCompile(`:\d+`)
	for _, a := range b.Answers {
		for _, m := range a.Mistakes {
			subject := joined(" ", b.tilde(m.Source), m.Rule, m.Check)
			all = append(all, fault{a.Agent, m.Check, m.Severity, m.Source, subject, m.Rule, ruleLine(b.mistakeRow(m))})
		}
	}
	for _, w := range figures.Where(b.Warnings, func(w figures.Warning) bool { return w.OnSettings }) {
		text := b.tilde(w.Text)
		all = append(all, fault{w.Agent, "not-in-force", "", w.Source, text, lines.ReplaceAllString(text, ""), text})
	}
	all, _ = figures.Index(all, func(f fault) fault { return f })
	return all
}
