package tree

import (
	"fmt"
	"slices"
	"strings"
)

// This file edits what is written between brackets or braces, which is much the same in JSON and in TOML.

// replace writes another value in the place of a member's.
func (d *draft) replace(old *span, value *Node) {
	flat := d.flatAmong(old.parent, value)
	if len(old.parts) > 0 {
		flat = d.oneLine(old.value, old.end)
	}
	d.change(splice{old.value, old.end, d.penAt(old.value, flat).write(value, d.indentAt(old.start))})
}

// insert writes a last member of an object, or with no keys a last item of a list.
func (d *draft) insert(into *span, keys []string, value *Node) {
	if len(into.parts) == 0 {
		d.insertFirst(into, keys, value)
		return
	}
	i := len(into.parts) - 1
	last, comma := into.parts[i], d.commaAfter(into.parts[i])
	gap, indent := d.text[into.gapBefore(i):last.start], d.indentAt(last.start)
	text := d.label(keys) + d.penAt(last.end, d.flatAmong(into, value)).write(value, indent)
	if !strings.Contains(gap, "\n") {
		if strings.Trim(gap, " \t") != "," {
			gap = d.style.comma
		}
		at := last.end + len(commentsInLine().FindString(d.text[last.end:]))
		d.change(splice{at, at, gap + text})
		return
	}
	lead := d.text[d.lineStart(last.start):last.start]
	switch at := d.endOfComments(last.end); {
	case comma >= 0:
		at = d.endOfComments(comma + 1)
		d.change(splice{at, at, "\n" + indent + text + ","})
	case strings.TrimSpace(lead) == "," && d.commaLeads(into, i):
		d.change(splice{at, at, "\n" + lead + text})
	default:
		d.change(splice{last.end, last.end, ","}, splice{at, at, "\n" + indent + text})
	}
}

func (d *draft) insertFirst(into *span, keys []string, value *Node) {
	whole := listOf(value)
	if into.kind == Object {
		whole = nest(keys, value)
	}
	open, closing := into.value+1, into.end-1
	flat, known := d.wasFlat[fmt.Sprintf("%q", into.keys)]
	if !known {
		flat = d.flatAmong(into.parent, whole)
	}
	switch indent := d.indentAt(into.value); {
	case !d.oneLine(open, closing):
		at := open + len(strings.TrimRight(d.text[open:closing], " \t\r\n"))
		if at > open {
			at = d.endOfComments(at)
		}
		indent += d.style.indent
		text := d.label(keys) + d.penAt(at, d.syntax == TOML).write(value, indent)
		d.change(splice{at, at, "\n" + indent + text + d.style.lastComma})
	case d.blank(open, closing):
		d.change(splice{into.value, into.end, d.penAt(open, flat).write(whole, indent)})
	default:
		d.change(splice{closing, closing, d.label(keys) + d.penAt(open, true).write(value, indent)})
	}
}

// remove takes out one member or item, and one comma. The comments around it stay.
func (d *draft) remove(from *span, i int) {
	part, before, comma := from.parts[i], from.gapBefore(i), d.commaAfter(from.parts[i])
	after := max(part.end, comma+1)
	last, alone := i == len(from.parts)-1, len(from.parts) == 1
	tight := comma < 0 || d.blank(part.end, comma) // no comment stands before its comma
	switch {
	case alone && tight && d.blank(before, part.start) && d.blank(after, from.end-1):
		d.wasFlat[fmt.Sprintf("%q", from.keys)] = d.oneLine(from.value, from.end)
		d.change(splice{before, from.end - 1, ""})
	case last && strings.TrimSpace(d.text[before:part.start]) == "," && d.oneLine(part.end, from.end):
		d.change(splice{before, part.end, ""})
	case d.commaLeads(from, i) && d.blank(d.nextToken(before)+1, part.start):
		d.change(d.cut(d.nextToken(before), part.end, false))
	case !tight:
		d.change(d.cut(part.start, part.end, false), splice{comma, comma + 1, ""})
	case comma >= 0 || alone:
		d.change(d.cut(part.start, after, !last && d.oneLine(after, from.parts[i+1].start)))
	default:
		comma = d.nextToken(before)
		d.change(splice{comma, comma + 1, ""}, d.cut(part.start, part.end, false))
	}
}

// cut returns the splice that takes text out: with its lines if nothing else is on them, and else with the spaces on one side.
func (d *draft) cut(from, to int, followed bool) splice {
	first := d.blank(d.lineStart(from), from)
	switch {
	case first && d.blank(to, d.nextLine(to)):
		return splice{d.lineStart(from), d.nextLine(to), ""}
	case first || followed:
		return splice{from, len(d.text) - len(strings.TrimLeft(d.text[to:], " \t")), ""}
	}
	return splice{len(strings.TrimRight(d.text[:from], " \t")), to, ""}
}

// gapBefore returns the end of what comes before a part: the part before it, or the opening bracket.
func (s *span) gapBefore(i int) int {
	if i == 0 {
		return s.value + 1
	}
	return s.parts[i-1].end
}

// commaAfter returns the offset of the comma that follows a part, or -1.
func (d *draft) commaAfter(part *span) int {
	if at := d.nextToken(part.end); d.text[at] == ',' {
		return at
	}
	return -1
}

// commaLeads reports whether the comma before a part is the first thing on the part's line.
func (d *draft) commaLeads(in *span, i int) bool {
	comma := d.nextToken(in.gapBefore(i))
	return i > 0 && d.blank(d.lineStart(comma), comma) && d.oneLine(comma, in.parts[i].start)
}

// endOfComments returns the end of the comments that follow an offset on its line, or that of the line if no token follows.
func (d *draft) endOfComments(at int) int {
	return at + len(strings.TrimRight(restOfLine().FindString(d.text[at:]), "\r\n"))
}

// flatAmong reports whether a new part of a list or an object goes on one line. A nil span is the top of the file.
func (d *draft) flatAmong(holder *span, value *Node) bool {
	if holder == nil {
		return d.syntax == TOML
	}
	if d.oneLine(holder.value, holder.end) {
		return true
	}
	// A member that holds lists or objects may grow long, so short neighbours are no guide to it.
	nested := slices.ContainsFunc(value.children, func(child *Node) bool { return child.Kind != Scalar })
	if flat, known := d.allFlat(holder.parts, value.Kind); known && (holder.kind == List || !nested) {
		return flat
	}
	return d.syntax == TOML
}

// allFlat reports whether each part of a kind is on one line, and whether any has something in it to tell by.
func (d *draft) allFlat(parts []*span, kind Kind) (flat, known bool) {
	flat = true
	for _, part := range parts {
		if part.kind == kind && len(part.parts) > 0 {
			flat, known = flat && d.oneLine(part.value, part.end), true
		}
	}
	return flat, known
}
