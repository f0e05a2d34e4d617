package policy

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/tailscale/hujson"

	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// A node is a value in a settings file, with its place. The nil node is an absent value.
type node struct {
	file string
	line int
	// key is empty for an item of a list, and path is dotted.
	key, path string
	// value is that of a scalar: a text without its quotes, or anything else as written.
	value string
	list  bool
	// children holds the members or items in order. A repeated key is there twice.
	children []*node
}

// get follows keys. Of a repeated key the last counts, as in the CLIs.
func (n *node) get(keys ...string) *node {
	if n == nil || len(keys) == 0 {
		return n
	}
	for _, child := range slices.Backward(n.children) {
		if child.key == keys[0] && !n.list {
			return child.get(keys[1:]...)
		}
	}
	return nil
}

func (n *node) str() string {
	if n == nil {
		return ""
	}
	return n.value
}

func (n *node) all() []*node {
	if n == nil {
		return nil
	}
	return n.children
}

// values returns the items of a list, or else the node's own value, which is empty if it is absent.
func (n *node) values() (texts []string) {
	if n == nil || !n.list {
		return []string{n.str()}
	}
	for _, item := range n.children {
		texts = append(texts, item.value)
	}
	return texts
}

// at quotes an item by its value, and a member by its key. Only setting shows a member's value, which may be a secret.
func (n *node) at() place {
	if n.key == "" {
		return place{n.file, n.line, n.value}
	}
	return place{n.file, n.line, n.path}
}

func (n *node) setting() place { return place{n.file, n.line, n.path + " = " + n.value} }

func (n *node) add(key string, line int) *node {
	child := &node{file: n.file, line: line, key: key, path: strings.Trim(n.path+"."+key, ".")}
	n.children = append(n.children, child)
	return child
}

// readSettings parses a settings file as the CLI does, and lists the values that it would not take.
func readSettings(kind, name string) (*node, []layers.Mistyped, error) {
	data, err := yamlfile.Read(name)
	if err != nil {
		return nil, nil, err
	}
	return parseSettings(kind, name, data)
}

func parseSettings(kind, name string, data []byte) (*node, []layers.Mistyped, error) {
	// The parsers recurse, and a comparison of rules is quadratic.
	if n := bytes.Count(data, []byte("[")) + bytes.Count(data, []byte("{")) + bytes.Count(data, []byte(",")); n > 2*maxRules {
		return nil, nil, fmt.Errorf("%s: the file is over the limit of %d values", name, 2*maxRules)
	}
	wrong, err := adapter.CheckSettings(kind, name, data)
	if err != nil {
		return nil, nil, err
	}
	data = yamlfile.Decode(data)
	root, lines := &node{file: name, line: 1}, newLines(data)
	if kind == KindCodex {
		return root, wrong, root.fromTOML(data, lines)
	}
	value, err := hujson.Parse(append(data, '\n'))
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", name, err)
	}
	root.fromJSON(value, lines)
	return root, wrong, nil
}

// lines holds the offset of each line feed.
type lines []int

func newLines(data []byte) (l lines) {
	for i, c := range data {
		if c == '\n' {
			l = append(l, i)
		}
	}
	return l
}

func (l lines) of(offset int) int {
	before, _ := slices.BinarySearch(l, offset)
	return before + 1
}

func (n *node) fromJSON(v hujson.Value, l lines) {
	switch value := v.Value.(type) {
	case *hujson.Object:
		for _, member := range value.Members {
			key, _ := member.Name.Value.(hujson.Literal)
			n.add(key.String(), l.of(member.Name.StartOffset)).fromJSON(member.Value, l)
		}
	case *hujson.Array:
		n.list = true
		for _, item := range value.Elements {
			n.add("", l.of(item.StartOffset)).fromJSON(item, l)
		}
	case hujson.Literal:
		n.value = value.String()
	}
}

func (n *node) fromTOML(data []byte, l lines) error {
	var parser unstable.Parser
	parser.Reset(data)
	for table := n; parser.NextExpression(); {
		switch e := parser.Expression(); e.Kind {
		case unstable.Table:
			table = n.enter(e.Key(), l)
		case unstable.ArrayTable:
			list := n.enter(e.Key(), l)
			list.list = true
			table = list.add("", l.of(int(e.Child().Raw.Offset)))
		case unstable.KeyValue:
			table.enter(e.Key(), l).setTOML(e.Value(), l)
		}
	}
	if err := parser.Error(); err != nil {
		return fmt.Errorf("%s: not valid TOML: %w", n.file, err)
	}
	return nil
}

// enter follows a dotted key, and makes the tables on the way.
func (n *node) enter(keys unstable.Iterator, l lines) *node {
	for keys.Next() {
		key := string(keys.Node().Data)
		if n.list && len(n.children) > 0 { // a key below an array of tables is in the last of them
			n = n.children[len(n.children)-1]
		}
		if child := n.get(key); child != nil {
			n = child
		} else {
			n = n.add(key, l.of(int(keys.Node().Raw.Offset)))
		}
	}
	return n
}

func (n *node) setTOML(value *unstable.Node, l lines) {
	n.list = value.Kind == unstable.Array
	if !n.list && value.Kind != unstable.InlineTable {
		n.value = string(value.Data)
		return
	}
	for children := value.Children(); children.Next(); {
		if child := children.Node(); n.list {
			n.add("", max(n.line, l.of(int(child.Raw.Offset)))).setTOML(child, l)
		} else if child.Kind == unstable.KeyValue {
			n.enter(child.Key(), l).setTOML(child.Value(), l)
		}
	}
}
