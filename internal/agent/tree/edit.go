package tree

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// An Op is a sort of edit.
type Op int

// The edits. Each leaves a file as it is if that is as the edit would have it, so none is harmed by coming twice.
const (
	// Put gives the key a value. A new key comes last in its object, and the objects on the way are made.
	// If an object takes the place of an object, the keys that both have stay where they are.
	Put Op = iota
	// Delete takes the key out, each time that it is written. An object that is left empty stays.
	Delete
	// Append adds the value to the end of the key's list, which is made if there is none.
	Append
	// Drop takes out of the key's list each item that equals the value.
	Drop
)

// An Edit is one change to a settings file. Its value is as for New.
type Edit struct {
	Op    Op
	Keys  []string
	Value any
}

// Apply returns a file with the edits made in order. All else stays byte for byte: comments, order, spacing, line ends and
// encoding. Only a comment inside a value that goes is lost with it. What is new is laid out like its neighbours.
// Empty data stands for a new file. Apply reads its result, and fails unless that holds what the edits call for.
// It cannot edit YAML. Its errors start with the name.
func (s Syntax) Apply(name string, data []byte, edits ...Edit) ([]byte, error) {
	if s == YAML {
		return nil, fmt.Errorf("%s: a file in YAML cannot be edited", name)
	}
	mark, codec := encodingOf(data)
	decoded, _ := codec.NewDecoder().Bytes(data[len(mark):])
	if again, _ := codec.NewEncoder().Bytes(decoded); !bytes.Equal(again, data[len(mark):]) {
		return nil, fmt.Errorf("%s: the file looks like UTF-16, but holds half a character; save it as UTF-8", name)
	}
	text := string(decoded)
	if strings.TrimSpace(text) == "" {
		text = map[Syntax]string{JSON: "{}\n", JSONC: "{}\n"}[s]
	}
	want, err := s.Read(name, []byte(text))
	if err != nil {
		return nil, err
	}
	d := newDraft(s, text)
	for _, e := range edits {
		value, err := s.valueOf(e)
		if err == nil {
			want.apply(e.Op, e.Keys, New(value.Plain()))
			d.apply(e.Op, e.Keys, value)
		}
		if err == nil && (d.broken || !same(d.root, want)) {
			err = errors.New("the result would not hold the right settings, so make this change by hand")
		}
		if err != nil {
			return nil, fmt.Errorf("%s: cannot change %q: %w", name, strings.Join(e.Keys, "."), err)
		}
	}
	if d.String() == text {
		return data, nil
	}
	encoded, _ := codec.NewEncoder().String(d.String()) // it is whole characters, or else bytes that pass as they are
	result := []byte(mark + encoded)
	if got, err := s.Read(name, result); err != nil || !same(got, want) {
		return nil, fmt.Errorf("%s: the changed file would not hold the right settings, so change it by hand", name)
	}
	return result, nil
}

// encodingOf returns a file's byte order mark, and the encoding of what follows it.
func encodingOf(data []byte) (string, encoding.Encoding) {
	for mark, codec := range map[string]encoding.Encoding{
		"\xef\xbb\xbf": encoding.Nop,
		"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		if bytes.HasPrefix(data, []byte(mark)) {
			return mark, codec
		}
	}
	return "", encoding.Nop
}

// valueOf returns an edit's value as it would be read from a file, so that the number 1 equals the 1 that a file has.
func (s Syntax) valueOf(e Edit) (*Node, error) {
	if len(e.Keys) == 0 {
		return nil, errors.New("the edit names no key")
	}
	if e.Op == Delete {
		return &Node{}, nil
	}
	holder := New(map[string]any{"value": e.Value})
	if s == TOML && holder.hasNull() {
		return nil, errors.New("TOML has no null")
	}
	text, err := s.Write(holder)
	if err != nil {
		return nil, err
	}
	holder, err = s.Read("the new value", []byte(text))
	return holder.Get("value"), err
}

func (n *Node) hasNull() bool { return !n.IsSet() || slices.ContainsFunc(n.children, (*Node).hasNull) }

// same reports whether two nodes hold the same values, in whatever order of keys. A NaN is the same as a NaN.
func same(a, b *Node) bool {
	switch {
	case a == nil || b == nil:
		return a == b
	case a.Kind != b.Kind || len(a.children) != len(b.children):
		return false
	case a.Kind == List:
		return slices.EqualFunc(a.children, b.children, same)
	case a.Kind == Object:
		return !slices.ContainsFunc(a.children, func(member *Node) bool { return !same(member, b.Get(member.Key)) })
	}
	return fmt.Sprintf("%T %[1]v", a.Value) == fmt.Sprintf("%T %[1]v", b.Value)
}

func (n *Node) index(item *Node) int {
	return slices.IndexFunc(n.Items(), func(other *Node) bool { return same(other, item) })
}

// apply makes an edit in a tree. It says what the edit means, and so what the edited text must hold.
func (n *Node) apply(op Op, keys []string, value *Node) {
	switch at := n.Get(keys...); {
	case op == Delete:
		at.Remove()
	case op == Drop:
		if at.Is(List) {
			at.children = slices.DeleteFunc(at.children, func(item *Node) bool { return same(item, value) })
		}
	case op == Append && at.Is(List):
		if at.index(value) < 0 {
			at.Add(value)
		}
	case op == Append:
		n.apply(Put, keys, listOf(value))
	case len(keys) > 1 && n.Get(keys[0]).Is(Object):
		n.Get(keys[0]).apply(Put, keys[1:], value)
	default:
		n.Put(keys[0], nest(keys[1:], value).Plain())
	}
}

func listOf(item *Node) *Node { return &Node{Kind: List, children: []*Node{item}} }

// nest returns the objects that hold the value at the keys.
func nest(keys []string, value *Node) *Node {
	if len(keys) == 0 {
		return value
	}
	object, member := &Node{Kind: Object}, *nest(keys[1:], value)
	member.Key = keys[0]
	object.Add(&member)
	return object
}
