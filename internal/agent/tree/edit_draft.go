package tree

import (
	"slices"
	"strings"
)

// A draft is the text of a file that is being edited. It is parsed anew after each change, so no span outlives one.
type draft struct {
	syntax Syntax
	// text ends with a line end, and added is that line end if the file lacks it.
	text, added string
	root        *Node
	// sections has one section in JSON, whose only part is the whole value.
	sections []*section
	// broken says that a change would have left no valid file, and was not made.
	broken bool
	style  style
	// lineEnd is that of the file's first line, for when edits have left no line.
	lineEnd string
	// wasFlat says of each list or object that an edit has emptied whether it was on one line, by its keys.
	wasFlat map[string]bool
}

func newDraft(s Syntax, text string) *draft {
	d := &draft{syntax: s, text: text, lineEnd: "\n", wasFlat: map[string]bool{}}
	d.lineEnd = d.lineEndAt(0)
	if text != "" && !strings.HasSuffix(text, "\n") {
		d.added = d.lineEndAt(len(text))
	}
	d.set(text + d.added)
	d.style = d.findStyle()
	return d
}

func (d *draft) String() string { return strings.TrimSuffix(d.text, d.added) }

func (d *draft) set(text string) {
	root, err := d.syntax.Read("", []byte(text))
	if err != nil {
		d.broken = true
		return
	}
	d.text, d.root = text, root
	if d.syntax == TOML {
		d.sections = d.parseTOML()
	} else {
		d.sections = d.parseJSON()
	}
}

// A splice puts a text, whose lines end with line feeds, in the place of the bytes between two offsets.
type splice struct {
	from, to int
	text     string
}

// change makes splices that do not overlap, and are given in the order of the file.
func (d *draft) change(splices ...splice) {
	text := d.text
	for _, s := range slices.Backward(splices) {
		text = text[:s.from] + strings.ReplaceAll(s.text, "\n", d.lineEndAt(s.from)) + text[s.to:]
	}
	d.set(text)
}

func (d *draft) apply(op Op, keys []string, value *Node) {
	switch at := d.root.Get(keys...); {
	case op == Put:
		d.put(keys, value)
	case op == Delete:
		d.delete(keys)
	case op == Drop:
		d.drop(keys, value)
	case !at.Is(List):
		d.put(keys, listOf(value))
	case at.index(value) < 0:
		d.append(keys, value)
	}
}

func (d *draft) put(keys []string, value *Node) {
	// The edit is of the first key that leads to no object.
	depth := 1
	for depth < len(keys) && d.root.Get(keys[:depth]...).Is(Object) {
		depth++
	}
	keys, value = keys[:depth:depth], nest(keys[depth:], value)
	old, written := d.root.Get(keys...), d.spanAt(keys)
	switch {
	case same(old, value):
	case old == nil:
		d.add(keys, value)
	case old.Is(Object) && value.Is(Object):
		for _, member := range value.children {
			d.put(append(keys, member.Key), member)
		}
		for _, member := range old.children {
			if value.Get(member.Key) == nil {
				d.delete(append(keys, member.Key))
			}
		}
	case old.Is(List) && value.Is(List) && startsWithWhatStays(value, old):
		for _, item := range value.children[len(staying(value, old)):] {
			d.append(keys, item)
		}
		for _, item := range old.children {
			if value.index(item) < 0 {
				d.drop(keys, item)
			}
		}
	case written == nil || written.parent == nil && value.Is(Object): // a table of TOML goes or comes
		d.delete(keys)
		d.add(keys, value)
	default:
		d.replace(written, value)
	}
}

// staying returns the items of an old list that the new one has too.
func staying(list, old *Node) []*Node {
	return slices.DeleteFunc(old.Items(), func(item *Node) bool { return list.index(item) < 0 })
}

func startsWithWhatStays(list, old *Node) bool {
	stay := staying(list, old)
	return len(stay) <= len(list.children) && slices.EqualFunc(stay, list.children[:len(stay)], same)
}

// add writes a new member of an object that is there.
func (d *draft) add(keys []string, value *Node) {
	if object := d.spanAbove(keys); object != nil {
		d.insert(object, keys[len(object.keys):], value)
	} else {
		d.addToTable(keys, value)
	}
}

func (d *draft) append(keys []string, item *Node) {
	if items := d.root.Get(keys...).Items(); len(items) > 0 {
		item = item.orderedLike(items[len(items)-1])
	}
	switch list := d.spanAt(keys); {
	case list == nil:
		d.appendTable(keys, item)
	case list.parent == nil && item.Is(Object) && d.text[list.value:list.end] == "[]" && len(list.keys) == list.depth+1:
		d.delete(keys)
		d.add(keys, listOf(item))
	default:
		d.insert(list, nil, item)
	}
}

// orderedLike returns an object with the keys that it shares with another first, and in that one's order.
func (n *Node) orderedLike(other *Node) *Node {
	if !n.Is(Object) {
		return n
	}
	ordered, theirs := &Node{Kind: Object}, other.Members()
	slices.SortStableFunc(theirs, func(a, b *Node) int { return a.Line - b.Line }) // the tree of TOML has them by name
	for _, member := range slices.Concat(theirs, n.children) {
		if own := n.Get(member.Key); own != nil && ordered.Get(own.Key) == nil {
			ordered.Add(own)
		}
	}
	return ordered
}

func (d *draft) delete(keys []string) {
	for d.root.Get(keys...) != nil && !d.broken {
		object := d.spanAbove(keys)
		if object == nil {
			d.deleteFromTable(keys)
			continue
		}
		i := slices.IndexFunc(object.parts, func(member *span) bool { return hasPrefix(member.keys, keys) })
		member := object.parts[i]
		d.keepingParent(keys, d.emptied(member, keys), func() { d.remove(object, i) })
	}
}

// keepingParent takes something out. In TOML an object may be there only by being named on the way to another key.
// If the key's object is gone for that reason, the splice is made instead.
func (d *draft) keepingParent(keys []string, instead splice, remove func()) {
	before := *d
	remove()
	if d.root.Get(keys[:len(keys)-1]...) == nil {
		*d = before
		d.change(instead)
	}
}

// emptied returns the splice that puts the empty object of a key in the place of a dotted key that runs through it.
func (d *draft) emptied(member *span, keys []string) splice {
	return splice{member.start, member.end, d.label(keys[min(member.depth, len(keys)-1):len(keys)-1]) + "{}"}
}

func (d *draft) drop(keys []string, item *Node) {
	for i := d.root.Get(keys...).index(item); i >= 0 && !d.broken; i = d.root.Get(keys...).index(item) {
		if list := d.spanAt(keys); list != nil {
			d.remove(list, i)
		} else {
			d.dropTable(keys, i)
		}
	}
}

func hasPrefix(keys, prefix []string) bool {
	return len(keys) >= len(prefix) && slices.Equal(keys[:len(prefix)], prefix)
}
