package yamlfile

import (
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Document is one YAML document, with the line of each of its values.
type Document struct {
	name string
	root *yaml.Node
	// Singles lets one text stand for a list of it.
	Singles bool
}

// Documents parses a file's documents and leaves out the empty ones, so the
// result may be empty. The name is only for errors.
func Documents(name string, data []byte) ([]*Document, error) {
	if len(data) > MaxSize {
		return nil, tooLarge(name, MaxSize)
	}
	text, err := normalize(name, data)
	if err != nil {
		return nil, err
	}
	lines := strings.Split(text, "\n")
	check := &checker{name: name, lines: lines}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var documents []*Document
	for {
		var node yaml.Node
		if err := decoder.Decode(&node); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, syntaxError(name, lines, err)
		}
		if len(node.Content) == 0 || isNull(node.Content[0]) {
			continue
		}
		if err := check.walk(node.Content[0], 0); err != nil {
			return nil, err
		}
		documents = append(documents, &Document{name: name, root: node.Content[0]})
	}
}

// Single parses a file that must hold exactly one document. What is its kind, as in "a config file".
func Single(what, name string, data []byte) (*Document, error) {
	switch documents, err := Documents(name, data); {
	case err != nil:
		return nil, err
	case len(documents) == 0:
		return nil, errorAt(name, 1, "%s holds one YAML document, and this one is empty", what)
	case len(documents) > 1:
		return nil, documents[1].Errorf("", "%s holds one YAML document, and a second starts here", what)
	default:
		return documents[0], nil
	}
}

// Line returns the line of a dotted path such as "setup.files.0.path". If the
// document lacks the path, it is the line of the nearest value that would hold
// it. The empty path is the document itself.
func (d *Document) Line(path string) int {
	node, line := d.root, d.root.Line
	for path != "" {
		child, at, rest := step(resolve(node), path)
		if child == nil {
			break
		}
		node, line, path = child, at, rest
	}
	return line
}

// Errorf returns "file:line: cause" for the value at a path, as in Line.
func (d *Document) Errorf(path string, format string, args ...any) error {
	return errorAt(d.name, d.Line(path), format, args...)
}

// step follows the first part of a path. A key may hold dots, so the longest wins.
func step(node *yaml.Node, path string) (child *yaml.Node, line int, rest string) {
	if node.Kind == yaml.SequenceNode {
		head, rest, _ := strings.Cut(path, ".")
		i, err := strconv.Atoi(head)
		if err != nil || i < 0 || i >= len(node.Content) {
			return nil, 0, ""
		}
		return node.Content[i], node.Content[i].Line, rest
	}
	longest := -1
	for _, e := range entries(node) {
		if after, ok := strings.CutPrefix(path+".", e.name+"."); ok && len(e.name) > longest {
			child, line, rest, longest = e.value, e.line, strings.TrimSuffix(after, "."), len(e.name)
		}
	}
	return child, line, rest
}

type entry struct {
	name  string
	line  int
	value *yaml.Node
}

// entries lists a mapping's own keys, then those that "<<" merges in.
func entries(node *yaml.Node) []entry {
	if node.Kind != yaml.MappingNode {
		return nil
	}
	var all []entry
	var merged []*yaml.Node
	seen := map[string]bool{}
	for i := 0; i < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		if key.Tag == "!!merge" {
			merged = append(merged, mergeSources(value)...)
			continue
		}
		seen[resolve(key).Value] = true
		all = append(all, entry{resolve(key).Value, key.Line, value})
	}
	for _, source := range merged {
		for _, e := range entries(resolve(source)) {
			if !seen[e.name] {
				seen[e.name] = true
				all = append(all, e)
			}
		}
	}
	return all
}

func mergeSources(value *yaml.Node) []*yaml.Node {
	if resolve(value).Kind == yaml.SequenceNode {
		return resolve(value).Content
	}
	return []*yaml.Node{value}
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

var (
	parserLine    = regexp.MustCompile(`^line (\d+): `)
	noBreakSpace  = regexp.MustCompile(`^[ -]*(?:[\w.-]+:)?\x{a0}`)
	unknownAnchor = regexp.MustCompile(`unknown anchor '(.*)' referenced`)
)

// syntaxError rewords an error of the parser, which leaves out the line when
// it is the first, and counts from 0 in errors of structure.
func syntaxError(name string, lines []string, err error) error {
	cause, line := strings.TrimPrefix(err.Error(), "yaml: "), 1
	if m := parserLine.FindStringSubmatch(cause); m != nil {
		line, _ = strconv.Atoi(m[1])
		cause = cause[len(m[0]):]
		for _, structure := range []string{"expected key", "expected ','", "expected '-'", "expected node", "expected <doc"} {
			if strings.Contains(cause, structure) {
				line++
			}
		}
	}
	line = min(line, len(lines))
	if m := unknownAnchor.FindStringSubmatch(cause); m != nil {
		for i, text := range lines {
			if strings.Contains(text, "*"+m[1]) {
				line = i + 1
				break
			}
		}
		return errorAt(name, line, "*%s names no anchor; put text that starts with * in quotes", m[1])
	}
	for i, text := range lines[:min(line+1, len(lines))] {
		if strings.HasPrefix(text, "```") {
			return errorAt(name, i+1, "this is the fence of a Markdown code block; remove it")
		}
		if i+3 >= line && noBreakSpace.MatchString(text) {
			return errorAt(name, i+1, "a no-break space (U+00A0) stands where YAML needs a space; type it again")
		}
	}
	for i := line - 1; i < min(line+1, len(lines)); i++ {
		if strings.HasPrefix(strings.TrimLeft(lines[i], " "), "\t") {
			return errorAt(name, i+1, "a tab is used to indent; YAML needs spaces")
		}
	}
	switch {
	case strings.Contains(cause, "exceeded max depth"):
		return tooDeep(name, line)
	case strings.Contains(cause, "mapping values are not allowed"):
		cause = `unexpected ": "; check the indentation, or put the text in quotes`
	case strings.Contains(cause, "unexpected end of stream"):
		cause = "a quote is opened and never closed"
	case strings.Contains(cause, "expected key"):
		cause = "a line of the block that starts here is out of place; check its indentation and quotes"
	case strings.Contains(cause, "cannot start any token"), strings.Contains(lines[line-1], ": !"):
		cause += "; put text that starts with a symbol in quotes"
	}
	return errorAt(name, line, "not valid YAML: %s", cause)
}
