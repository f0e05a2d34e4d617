package tree

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"

	"github.com/redhanded-project/redhanded/internal/lazy"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// A Syntax is the language of a settings file.
type Syntax string

// The syntaxes. JSONC is JSON with comments, and with commas at the end.
const (
	JSON  Syntax = "json"
	JSONC Syntax = "jsonc"
	TOML  Syntax = "toml"
	YAML  Syntax = "yaml"
)

// maxBrackets caps the lists and objects of a file in JSON.
const maxBrackets = 20_000

// longKey finds a dotted key of TOML that is too deep by itself, before the parser builds it.
var longKey = lazy.Regexp(
	fmt.Sprintf(`(?m)(?:^|[{,\[])(?:[ \t]*(?:[\w-]+|"(?:\\.|[^"\\\n])*"|'[^'\n]*')[ \t]*\.){%d}`, yamlfile.MaxDepth))

// Read parses a settings file. Its errors start with the name.
func (s Syntax) Read(name string, data []byte) (root *Node, err error) {
	f := newFile(name, yamlfile.Decode(data))
	switch s {
	case TOML:
		root, err = f.readTOML()
	case YAML:
		root, err = f.readYAML()
	default:
		root, err = f.readJSON(s == JSONC)
	}
	if err != nil {
		return nil, err
	}
	if root.Kind != Object {
		return nil, fmt.Errorf("%s:%d: settings must be keys and values", name, max(root.Line, 1))
	}
	root.file, root.Line = name, 1
	return root, nil
}

// Write leaves out the comments, which may hold an old key.
func (s Syntax) Write(root *Node) (string, error) {
	if s == TOML {
		data, err := toml.Marshal(root.Plain())
		return string(data), err
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out) // JSON is YAML too
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(root)
	return out.String(), err
}

// MarshalJSON implements json.Marshaler.
func (n *Node) MarshalJSON() ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if n.Kind != Object {
		value := n.Value
		if n.Kind == List {
			value = append([]*Node{}, n.children...)
		}
		err := encoder.Encode(value)
		return out.Bytes(), err
	}
	out.WriteByte('{')
	for i, member := range n.children {
		if i > 0 {
			out.WriteByte(',')
		}
		_ = encoder.Encode(member.Key) // a string
		out.WriteByte(':')
		if err := encoder.Encode(member); err != nil {
			return nil, err
		}
	}
	return append(out.Bytes(), '}'), nil
}

type file struct {
	name string
	data []byte
	// feeds holds the offset of each line feed.
	feeds []int
}

func newFile(name string, data []byte) file {
	f := file{name: name, data: data}
	for i, c := range data {
		if c == '\n' {
			f.feeds = append(f.feeds, i)
		}
	}
	return f
}

func (f file) line(offset int) int {
	before, _ := slices.BinarySearch(f.feeds, offset)
	return before + 1
}

func deeperThan(levels int, value any) bool {
	list, _ := value.([]any)
	if members, ok := value.(map[string]any); ok {
		list = slices.Collect(maps.Values(members))
	}
	return levels < 0 || slices.ContainsFunc(list, func(item any) bool { return deeperThan(levels-1, item) })
}

func tooDeep(place string) error {
	return fmt.Errorf("%s: values are nested deeper than the limit of %d levels", place, yamlfile.MaxDepth)
}

func (f file) readJSON(comments bool) (*Node, error) {
	// The reader of comments recurses with no limit of its own.
	if bytes.Count(f.data, []byte("["))+bytes.Count(f.data, []byte("{")) > maxBrackets {
		return nil, fmt.Errorf("%s: the file is over the limit of %d opening brackets", f.name, maxBrackets)
	}
	if comments {
		// Comments become spaces, so offsets stay. If this fails, the check below says where.
		if standard, err := hujson.Standardize(append(bytes.Clone(f.data), '\n')); err == nil {
			f.data = standard
		}
	}
	var plain any
	if bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(f.data, &plain)); ok {
		return nil, fmt.Errorf("%s:%d: not valid JSON: %w", f.name, f.line(int(bad.Offset)), bad)
	}
	if deeperThan(yamlfile.MaxDepth, plain) {
		return nil, tooDeep(f.name)
	}
	decoder := json.NewDecoder(bytes.NewReader(f.data))
	decoder.UseNumber()
	return f.nextJSON(decoder), nil
}

// nextJSON reads one value of a text that is known to be valid.
func (f file) nextJSON(decoder *json.Decoder) *Node {
	token, _ := decoder.Token()
	n := &Node{Line: f.line(int(decoder.InputOffset()))}
	switch token {
	case json.Delim('{'):
		n.Kind = Object
		for decoder.More() {
			key, member := f.nextJSON(decoder), f.nextJSON(decoder)
			member.Key, member.Line = key.Text(), key.Line
			n.Add(member)
		}
	case json.Delim('['):
		n.Kind = List
		for decoder.More() {
			n.Add(f.nextJSON(decoder))
		}
	default:
		n.Value = token
		return n
	}
	_, _ = decoder.Token() // the closing bracket
	return n
}

func (f file) readYAML() (*Node, error) {
	documents, err := yamlfile.Documents(f.name, f.data)
	if err != nil || len(documents) == 0 {
		return New(nil), err
	}
	var plain any
	var written yaml.Node
	if err := cmp.Or(documents[0].Decode(&plain), documents[0].Decode(&written)); err != nil {
		return nil, err
	}
	root := New(plain)
	root.placeYAML(&written, 1)
	return root, nil
}

// placeYAML gives the node its line, and those below it theirs. What an alias brings has the line of the alias.
func (n *Node) placeYAML(written *yaml.Node, line int) {
	n.Line = line
	values, lines := map[string]*yaml.Node{}, map[string]int{}
	for i := 1; written.Kind == yaml.MappingNode && i < len(written.Content); i += 2 {
		key := written.Content[i-1]
		values[key.Value], lines[key.Value] = written.Content[i], key.Line
	}
	for i, child := range n.children {
		if written.Kind == yaml.SequenceNode && i < len(written.Content) {
			child.placeYAML(written.Content[i], written.Content[i].Line)
		} else {
			child.placeYAML(cmp.Or(values[child.Key], &yaml.Node{}), cmp.Or(lines[child.Key], line))
		}
	}
}

// readTOML takes the values from the decoder, which checks them, and then their lines from the parser below it.
func (f file) readTOML() (*Node, error) {
	if at := longKey().FindIndex(f.data); at != nil {
		return nil, tooDeep(fmt.Sprintf("%s:%d", f.name, f.line(at[1])))
	}
	plain, place := map[string]any{}, f.name
	err := toml.Unmarshal(f.data, &plain)
	if placed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := placed.Position()
		place = fmt.Sprintf("%s:%d", f.name, line)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: not valid TOML: %s", place, strings.TrimPrefix(err.Error(), "toml: "))
	}
	if deeperThan(yamlfile.MaxDepth, plain) {
		return nil, tooDeep(f.name)
	}
	root, p := New(plain), tomlPlacer{f, map[*Node]int{}}
	var parser unstable.Parser
	parser.Reset(f.data)
	for table := root; parser.NextExpression(); {
		switch e := parser.Expression(); e.Kind {
		case unstable.Table:
			table = p.enter(root, e.Key())
		case unstable.ArrayTable:
			table = p.next(p.enter(root, e.Key()), e.Child())
		case unstable.KeyValue:
			p.place(p.enter(table, e.Key()), e.Value())
		}
	}
	return root, nil
}

// A tomlPlacer gives lines to the nodes of a valid file, as the parser comes to them.
type tomlPlacer struct {
	file
	// placed counts the items of each list that have their line.
	placed map[*Node]int
}

// enter follows a dotted key. One below an array of tables is in the last of them so far.
func (p tomlPlacer) enter(n *Node, keys unstable.Iterator) *Node {
	for keys.Next() {
		if count := p.placed[n]; count > 0 {
			n = n.children[count-1]
		}
		n = cmp.Or(n.Get(string(keys.Node().Data)), &Node{})
		n.Line = cmp.Or(n.Line, p.line(int(keys.Node().Raw.Offset)))
	}
	return n
}

func (p tomlPlacer) next(list *Node, written *unstable.Node) *Node {
	if p.placed[list] == len(list.children) {
		return &Node{}
	}
	item := list.children[p.placed[list]]
	item.Line = max(list.Line, p.line(int(written.Raw.Offset)))
	p.placed[list]++
	return item
}

func (p tomlPlacer) place(n *Node, written *unstable.Node) {
	for children := written.Children(); children.Next(); {
		if child := children.Node(); written.Kind == unstable.Array {
			p.place(p.next(n, child), child)
		} else if child.Kind == unstable.KeyValue {
			p.place(p.enter(n, child.Key()), child.Value())
		}
	}
}
