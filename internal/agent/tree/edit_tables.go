package tree

import (
	"slices"
	"strings"
)

// This file edits the lines and headings of TOML.

// addToTable writes a new key of a table that is not between braces.
func (d *draft) addToTable(keys []string, value *Node) {
	table := keys[:len(keys)-1]
	if needsHeading(value) {
		d.insertTables(len(d.text), d.sections[len(d.sections)-1], keys, value)
		return
	}
	for _, s := range d.sections {
		if !hasPrefix(table, s.keys) {
			continue
		}
		flat, _ := d.allFlat(s.parts, value.Kind)
		line := func(near int) string {
			indent := d.indentAt(near)
			return indent + d.label(keys[len(s.keys):]) + d.penAt(near, flat).write(value, indent) + "\n"
		}
		for _, part := range slices.Backward(s.parts) {
			if at := d.nextLine(part.end); hasPrefix(part.keys, table) {
				d.change(splice{at, at, line(part.start)})
				return
			}
		}
		switch {
		case len(table) == 0:
			d.insertAtTop(line(0))
			return
		case len(table) == len(s.keys):
			at := d.nextLine(s.start)
			d.change(splice{at, at, line(s.start)})
			return
		}
	}
	// So far the table is only named in the headings of those below it.
	d.insertTables(len(d.text), d.sections[len(d.sections)-1], table, nest(keys[len(table):], value))
}

// insertAtTop writes the first key of the top level. It goes above the first heading, and above the comments that touch that.
// A line such as "#:schema URL" is for editors, which look for it at the start.
func (d *draft) insertAtTop(line string) {
	at := len(d.text)
	if len(d.sections) > 1 {
		at, line = d.lineStart(d.sections[1].start), line+"\n"
		for at > 0 {
			above := strings.TrimSpace(d.text[d.lineStart(at-1):at])
			if above == "" || strings.HasPrefix(above, "#:") {
				break
			}
			at = d.lineStart(at - 1)
		}
	}
	d.change(splice{at, at, line})
}

// needsHeading reports whether a value is a table, or a list of nothing but tables.
func needsHeading(value *Node) bool {
	other := func(item *Node) bool { return !item.Is(Object) }
	return value.Is(Object) || len(value.Items()) > 0 && !slices.ContainsFunc(value.Items(), other)
}

// insertTables writes a value that needs a heading at the start of a line, indented like another section.
func (d *draft) insertTables(at int, like *section, keys []string, value *Node) {
	outer, inner := "", ""
	if len(like.keys) > 0 {
		outer = d.indentAt(like.start)
		inner = outer
	}
	if len(like.parts) > 0 {
		inner = d.indentAt(like.parts[0].start)
	}
	text := d.penAt(at, true).tables(keys, value, outer, inner)
	if at == 0 || d.blank(d.lineStart(at-1), at) {
		text = strings.TrimPrefix(text, "\n")
	}
	d.change(splice{at, at, text})
}

// below returns the sections of a key and of those below it.
func (d *draft) below(keys []string) []*section {
	return slices.DeleteFunc(slices.Clone(d.sections), func(s *section) bool { return !hasPrefix(s.keys, keys) })
}

// appendTable adds an item to an array of tables, right after the last one.
func (d *draft) appendTable(keys []string, item *Node) {
	if !item.Is(Object) { // headings cannot say such a list
		list := &Node{Kind: List, children: append(d.root.Get(keys...).Items(), item)}
		d.delete(keys)
		d.add(keys, list)
		return
	}
	sections := d.below(keys)
	d.insertTables(d.nextLine(sections[len(sections)-1].end()), sections[0], keys, listOf(item))
}

// deleteFromTable takes out the last section that is of a key or below it, or else one such line.
func (d *draft) deleteFromTable(keys []string) {
	if sections := d.below(keys); len(sections) > 0 {
		s := sections[len(sections)-1]
		heading := d.indentAt(s.start) + "[" + d.dotted(keys[:len(keys)-1]) + "]\n"
		d.keepingParent(keys, splice{d.lineStart(s.start), d.nextLine(s.end()), heading}, func() { d.change(d.cutSection(s)) })
		return
	}
	for _, line := range d.spans() {
		if hasPrefix(line.keys, keys) {
			d.keepingParent(keys, d.emptied(line, keys), func() { d.change(d.cutLine(line)) })
			return
		}
	}
	d.broken = true
}

// dropTable takes an item out of an array of tables, with the tables below it.
func (d *draft) dropTable(keys []string, i int) {
	if len(d.root.Get(keys...).Items()) == 1 {
		d.delete(keys)
		d.add(keys, &Node{Kind: List})
		return
	}
	var own []int
	item := -1
	for at, s := range d.sections {
		if slices.Equal(s.keys, keys) {
			item++
		}
		if item == i && hasPrefix(s.keys, keys) {
			own = append(own, at)
		}
	}
	for _, at := range slices.Backward(own) {
		d.change(d.cutSection(d.sections[at]))
	}
}

func (d *draft) cutSection(s *section) splice {
	return d.withBlankLine(splice{d.lineStart(s.start), d.nextLine(s.end()), ""})
}

func (d *draft) cutLine(line *span) splice {
	cut := d.cut(line.start, line.end, false)
	if cut.to == d.nextLine(line.end) {
		return d.withBlankLine(cut)
	}
	return cut
}

// withBlankLine widens a cut of whole lines that stand apart by one of the blank lines around them.
func (d *draft) withBlankLine(cut splice) splice {
	switch {
	case !d.blank(cut.to, d.nextLine(cut.to)):
	case cut.from == 0:
		cut.to = d.nextLine(cut.to)
	case d.blank(d.lineStart(cut.from-1), cut.from):
		cut.from = d.lineStart(cut.from - 1)
	}
	return cut
}
