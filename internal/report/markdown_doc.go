package report

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/redhanded-project/redhanded/internal/inert"
)

// The room of a Markdown report, in bytes. GitHub takes 65,536 characters in a
// comment, and 1 MiB in the summary of a job's step.
const (
	commentRoom = 60_000
	summaryRoom = 900_000
)

// A markdownDoc is GitHub-flavoured Markdown of bounded size. Its methods take
// Markdown, so untrusted text must pass through mdText or mdCode.
type markdownDoc struct {
	strings.Builder
	room, mostRows int
}

func newMarkdownDoc(details bool) *markdownDoc {
	if details {
		return &markdownDoc{room: summaryRoom, mostRows: summaryRoom}
	}
	return &markdownDoc{room: commentRoom, mostRows: 25}
}

func (d *markdownDoc) paragraph(format string, args ...any) { fmt.Fprintf(d, format+"\n\n", args...) }

// lines writes as many as fit, and counts the rest. It takes at most a third of
// the room that is left, so that no section can crowd out a later one.
func (d *markdownDoc) lines(lines []string) {
	end := d.Len() + (d.room-d.Len())/3
	for i, line := range lines {
		if i == d.mostRows || d.Len()+len(line) > end {
			fmt.Fprintf(d, "\nAnd %d more, which the JSON report lists.\n", len(lines)-i)
			break
		}
		d.WriteString(line + "\n")
	}
	if len(lines) > 0 {
		d.WriteString("\n")
	}
}

// table writes a section, unless it has no rows. A folded one opens on a click.
func (d *markdownDoc) table(heading string, folded bool, titles []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	if folded {
		d.paragraph("<details><summary>%s</summary>", heading)
	} else {
		d.paragraph("### %s", heading)
	}
	join := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }
	fmt.Fprintf(d, "%s\n%s|\n", join(titles), strings.Repeat("|---", len(titles)))
	lines := make([]string, len(rows))
	for i, cells := range rows {
		lines[i] = join(cells)
	}
	d.lines(lines)
	if folded {
		d.paragraph("</details>")
	}
}

// mdCode is a code span, in which nothing is markup, a link, a mention or an emoji.
func mdCode(text string, width int) string { return codeSpan(inert.Line(text, width)) }

func codeSpan(line string) string {
	if strings.TrimSpace(line) == "" {
		return ""
	}
	// A bar would end a table's cell, and parsers differ on how to escape one there.
	line = strings.NewReplacer("|", "¦", "`", "'").Replace(line)
	return "`" + line + "`"
}

var plainWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\(?([\pL\pN]+(['-]\pL+)*|[0-9][0-9.-]*%?)\)?[,.;:]?$`)
})

// mdText leaves plain words as prose, and puts all else in code spans. It must not start a line.
func mdText(text string, width int) string {
	var parts, odd []string
	flush := func() {
		if len(odd) > 0 {
			parts, odd = append(parts, codeSpan(strings.Join(odd, " "))), nil
		}
	}
	for _, word := range strings.Fields(inert.Line(text, width)) {
		if plainWord().MatchString(word) {
			flush()
			parts = append(parts, word)
		} else {
			odd = append(odd, word)
		}
	}
	flush()
	return strings.Join(parts, " ")
}
