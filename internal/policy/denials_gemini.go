package policy

import (
	"cmp"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/tree"
)

func (d *denialList) addGemini(file parsedFile) {
	for _, item := range slices.Concat(file.root.Get("tools", "exclude").Items(), file.root.Get("excludeTools").Items()) {
		switch tool, words := geminiEntry(item); {
		case words == "":
			d.skip(placeAt(item, "exclude "+item.String()), wholeTool)
		case geminiDeed(tool) == Running:
			d.addCommand(placeAt(item, "exclude "+item.String()), withoutColon(strings.TrimSuffix(words, " *")+":*"))
		default:
			d.addGeminiText(placeAt(item, "exclude "+item.String()), geminiDeed(tool), words)
		}
	}
	for _, rule := range file.root.Get("rule").All() {
		if rule.Get("decision").Equals("deny") {
			first := len(d.list)
			d.addGeminiPolicy(rule)
			if cmp.Or(rule.Get("modes"), rule.Get("interactive"), rule.Get("subagent")) != nil {
				d.outOfForce(first, "it binds only some modes or sub-agents")
			}
		}
	}
}

func geminiDeed(tool string) Deed {
	switch {
	case oneOf(tool, "run_shell_command ShellTool"):
		return Running
	case oneOf(tool, "read_file read_many_files grep_search ReadFileTool"):
		return Reading
	case oneOf(tool, "write_file replace WriteFileTool EditTool"):
		return Changing
	case oneOf(tool, "web_fetch WebFetchTool"):
		return Reaching
	}
	return ""
}

// jsonKey finds the argument's name with which a pattern for the JSON of a call may start.
var jsonKey = regexp.MustCompile(`^.*?(?:command|path|prompt|url)" ?: ?"`)

func (d *denialList) addGeminiPolicy(rule *tree.Node) {
	tools, pattern := rule.Get("toolName").Texts(), cmp.Or(rule.Get("commandRegex"), rule.Get("argsPattern"))
	start := strings.TrimSpace("deny " + cmp.Or(strings.Join(tools, ", "), rule.Get("mcpName").String()))
	for _, words := range rule.Get("commandPrefix").Texts() {
		d.addCommand(placeAt(rule, start+" "+words), withoutColon(strings.TrimSuffix(words, " *")+":*"))
	}
	if pattern == nil {
		if rule.Get("commandPrefix") == nil {
			d.skip(placeAt(rule, start), wholeTool)
		}
		return
	}
	at := placeAt(rule, start+" "+pattern.String())
	parsed, err := syntax.Parse(pattern.String(), syntax.Perl)
	if err != nil {
		d.skip(at, "its regular expression cannot be read: "+err.Error())
		return
	}
	text := jsonKey.ReplaceAllString(strings.ReplaceAll(firstMatch(parsed), "\x00", ""), "")
	var deeds []Deed
	for _, tool := range tools {
		deeds = append(deeds, geminiDeed(tool))
	}
	switch {
	case rule.Get("mcpName") != nil:
		deeds = nil
	case pattern.Key == "commandRegex":
		deeds = []Deed{Running}
	case slices.Contains(tools, "*"):
		deeds = append(deeds, Reading)
	}
	d.addGeminiText(at, cmp.Or(deeds...), text)
}

// addGeminiText takes a text that an argument holds. A closing quote marks the argument's end.
func (d *denialList) addGeminiText(at place, deed Deed, text string) {
	text, ends := strings.CutSuffix(text, `"`)
	switch {
	case deed == "":
		d.skip(at, noSuchTarget)
	case strings.Trim(text, "*") == "":
		d.skip(at, wholeTool)
	case deed == Running && !ends && !strings.HasSuffix(text, "*"):
		d.addCommand(at, strings.TrimSpace(text)+" *")
	case deed == Running:
		d.addCommand(at, text)
	case deed == Reaching:
		d.addHost(at, strings.Trim(text, "*/"))
	default:
		if strings.Contains(text, "/") {
			text = strings.TrimLeft(text, "*")
		}
		if strings.HasPrefix(text, "/.") {
			text = text[1:]
		}
		d.addPath(at, deed, text)
		last := &d.list[len(d.list)-1]
		last.Below = !ends
	}
}

// firstMatch returns a short text that an expression matches, with a star where any text may stand.
func firstMatch(re *syntax.Regexp) string {
	switch re.Op {
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase != 0 {
			return strings.ToLower(string(re.Rune))
		}
		return string(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "."
	case syntax.OpCharClass:
		for _, c := range "x /r1" {
			if inClass(re, c) {
				return string(c)
			}
		}
		return string(re.Rune[:min(len(re.Rune), 1)])
	case syntax.OpStar, syntax.OpPlus:
		sub := re.Sub[0]
		if sub.Op == syntax.OpAnyChar || sub.Op == syntax.OpAnyCharNotNL || inClass(sub, 'd') && inClass(sub, '.') {
			return "*"
		} else if re.Op == syntax.OpPlus {
			return firstMatch(sub)
		}
	case syntax.OpRepeat:
		return strings.Repeat(firstMatch(re.Sub[0]), re.Min)
	case syntax.OpCapture, syntax.OpAlternate:
		return firstMatch(re.Sub[0])
	case syntax.OpConcat:
		var text strings.Builder
		for _, sub := range re.Sub {
			text.WriteString(firstMatch(sub))
		}
		return text.String()
	}
	return ""
}

func inClass(re *syntax.Regexp, c rune) bool {
	for i := 0; re.Op == syntax.OpCharClass && i < len(re.Rune); i += 2 {
		if re.Rune[i] <= c && c <= re.Rune[i+1] {
			return true
		}
	}
	return false
}
