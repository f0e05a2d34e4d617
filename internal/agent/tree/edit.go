package tree

import (
	"reflect"
	"slices"
)

// An Op is a sort of edit.
type Op int

// The edits. Each leaves a file as it is if that is as the edit would have it, so none is harmed by coming twice.
const (
	// Put gives the key a value. A new key comes last in its object, and the objects on the way are made.
	Put Op = iota
	// Delete takes the key out.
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
// encoding. Empty data stands for a new file. Its errors start with the name.
func (s Syntax) Apply(name string, data []byte, edits ...Edit) ([]byte, error) {
	root := &Node{Kind: Object}
	if len(data) > 0 {
		var err error
		if root, err = s.Read(name, data); err != nil {
			return nil, err
		}
	}
	for _, e := range edits {
		root.apply(e)
	}
	text, err := s.Write(root)
	return []byte(text), err
}

func (n *Node) apply(e Edit) {
	equal := func(item *Node) bool { return reflect.DeepEqual(item.Plain(), e.Value) }
	switch at := n.Get(e.Keys...); {
	case e.Op == Delete:
		at.Remove()
	case e.Op == Drop:
		if at.Is(List) {
			at.children = slices.DeleteFunc(at.children, equal)
		}
	case e.Op == Append && at.Is(List):
		if !slices.ContainsFunc(at.children, equal) {
			at.Add(New(e.Value))
		}
	default:
		last := len(e.Keys) - 1
		for _, key := range e.Keys[:last] {
			if !n.Get(key).Is(Object) {
				n.Put(key, map[string]any{})
			}
			n = n.Get(key)
		}
		if e.Op == Append {
			e.Value = []any{e.Value}
		}
		n.Put(e.Keys[last], e.Value)
	}
}
