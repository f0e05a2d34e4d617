package tree

import "slices"

// Position returns the indexes that lead from the root to the node. They find the same node in a copy of the file
// whose keys and texts were rewritten.
func (n *Node) Position() []int {
	if n.parent == nil {
		return nil
	}
	return append(n.parent.Position(), slices.Index(n.parent.asWritten(), n))
}

// asWritten returns the children in the order of their lines, which in TOML is not that of their keys.
func (n *Node) asWritten() []*Node {
	return slices.SortedStableFunc(slices.Values(n.children), func(a, b *Node) int { return a.Line - b.Line })
}

// Follow undoes Position.
func (n *Node) Follow(position []int) *Node {
	for _, i := range position {
		if n == nil || i >= len(n.children) {
			return nil
		}
		n = n.asWritten()[i]
	}
	return n
}

// Keys returns those that lead to the node. An item of a list has none of its own.
func (n *Node) Keys() []string {
	switch {
	case n == nil || n.parent == nil:
		return nil
	case n.parent.Kind == List:
		return n.parent.Keys()
	}
	return append(n.parent.Keys(), n.Key)
}

// Replacement returns the edit that gives a member another value, or with nil takes a member or an item out.
func (n *Node) Replacement(value any) Edit {
	switch {
	case n != nil && n.parent.Is(List):
		return Edit{Op: Drop, Keys: n.Keys(), Value: n.Plain()}
	case value == nil:
		return Edit{Op: Delete, Keys: n.Keys()}
	}
	return Edit{Op: Put, Keys: n.Keys(), Value: value}
}
