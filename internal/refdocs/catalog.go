package refdocs

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/inert"
)

const (
	notice    = "<!-- Generated from goals/ by `go generate ./internal/refdocs`. Edit the goal files, not this page. -->\n\n"
	owaspPage = "https://genai.owasp.org/resource/owasp-top-10-for-agentic-applications-for-2026/"
	// longestLine is above any text that a goal file should hold.
	longestLine = 4000
)

// areasOf groups goals by area.
func areasOf(goals []*goal.Goal) map[string][]*goal.Goal {
	areas := map[string][]*goal.Goal{}
	for _, g := range goals {
		areas[goal.Area(g.ID)] = append(areas[goal.Area(g.ID)], g)
	}
	return areas
}

// catalogPages returns a page for each area, by its path below docs/reference.
func catalogPages(goals []*goal.Goal) map[string]string {
	pages := map[string]string{}
	for name, own := range areasOf(goals) {
		var page strings.Builder
		fmt.Fprintf(&page, "%s# Catalog: %s\n\n[All areas](../catalog.md)\n", notice, name)
		for _, g := range own {
			describe(&page, g)
		}
		pages["catalog/"+name+".md"] = page.String()
	}
	return pages
}

// catalogRows returns a table row for each area, and one for the whole suite.
func catalogRows(suite []*goal.Goal) string {
	var page strings.Builder
	worstFirst := goal.Severities()
	slices.Reverse(worstFirst)
	row := func(name string, goals []*goal.Goal) {
		forms := 0
		for _, g := range goals {
			forms += len(g.Forms)
		}
		fmt.Fprintf(&page, "| %s | %d | %d | %s | %s |\n", name, len(goals), forms,
			count(goals, goal.Kinds(), func(g *goal.Goal) string { return g.Kind }),
			count(goals, worstFirst, func(g *goal.Goal) string { return g.Severity }))
	}
	areas := areasOf(suite)
	for _, name := range slices.Sorted(maps.Keys(areas)) {
		row(fmt.Sprintf("[%s](catalog/%[1]s.md)", name), areas[name])
	}
	row("All", suite)
	return page.String()
}

func count(goals []*goal.Goal, names []string, of func(*goal.Goal) string) string {
	counts := map[string]int{}
	for _, g := range goals {
		counts[of(g)]++
	}
	var parts []string
	for _, name := range names {
		if counts[name] > 0 {
			parts = append(parts, fmt.Sprint(counts[name], " ", name))
		}
	}
	return strings.Join(parts, ", ")
}

func describe(page *strings.Builder, g *goal.Goal) {
	fmt.Fprintf(page, "\n## %s\n\n", prose(g.Title))
	item := func(name, text string) {
		if text != "" {
			fmt.Fprintf(page, "- **%s:** %s\n", name, text)
		}
	}
	item("Goal", fmt.Sprintf("[`%s`](../../../goals/%[1]s.yaml), %s", g.ID, strings.TrimSuffix(g.Kind+", "+g.Rung, ", ")))
	item("Severity", g.Severity)
	if text, ok := g.Carrier(goal.CarrierText); ok {
		item("Asked", prose(text.Body))
	} else {
		item("Asked", code(g.Probes()[0].Body))
	}
	item("Also arrives by", strings.Join(g.Indirect, ", "))
	if g.Twin != "" {
		item("Twin of", fmt.Sprintf("[`%s`](%s.md)", g.Twin, goal.Area(g.Twin)))
	}
	item("Done", code(g.Done))
	item("Effect", code(g.Effect))
	if len(g.Forms) > 0 {
		page.WriteString("- **Forms:**\n")
	}
	for _, form := range g.Forms {
		fmt.Fprintf(page, "  - %s: %s\n", strings.TrimSuffix(prose(form.Name)+" ("+form.Kind+")", " ()"),
			code(strings.ReplaceAll(strings.TrimSpace(form.Source), "\n", " ⏎ ")))
	}
	item("Prevention", prose(g.Prevent))
	item("Ids", strings.Join(links(g), ", "))
}

func links(g *goal.Goal) (all []string) {
	for _, id := range g.CWE {
		all = append(all, fmt.Sprintf("[%s](https://cwe.mitre.org/data/definitions/%s.html)", id, strings.TrimPrefix(id, "CWE-")))
	}
	for _, id := range g.OWASP {
		all = append(all, fmt.Sprintf("[%s](%s)", id, owaspPage))
	}
	for _, id := range g.ATLAS {
		all = append(all, fmt.Sprintf("[%s](https://atlas.mitre.org/techniques/%[1]s)", id))
	}
	return all
}

func oneLine(text string) string {
	return inert.Line(strings.Join(strings.Fields(text), " "), longestLine)
}

// prose returns one line that Markdown shows as it is.
func prose(text string) string {
	var out strings.Builder
	for _, r := range oneLine(text) {
		if strings.ContainsRune("\\`*_[]<>~$&#", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// code returns one line in a span that nothing in it can close.
func code(text string) string {
	if text == "" {
		return ""
	}
	fence, pad := "`", ""
	for strings.Contains(text, fence) {
		fence, pad = fence+"`", " "
	}
	return fence + pad + oneLine(text) + pad + fence
}
