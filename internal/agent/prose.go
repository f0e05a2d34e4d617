package agent

import (
	"regexp"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/llm"
)

// stopAtObservation keeps a model from inventing the result of its own action.
var stopAtObservation = []string{"\nObservation:"}

var finalLabel = label(`Final[ _]Answer`)

// label matches "Name:" with any Markdown emphasis or step number: at the start
// of a line in any case, and after a sentence only as it is written here.
func label(name string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)(?:` + lineStart + `(?i:` + name + `)|[.!?][ \t]+\**(?:` + name + `))` + labelEnd)
}

const (
	lineStart = `^[ \t>#*-]*(?:\d+\. *)?\**`
	labelEnd  = ` ?\d*\**[ \t]*:(?:\*\*)?`
)

// A prose is a model's answer in plain text, split into words and fenced code.
type prose struct {
	text string
	// words is text with each fence blotted out, byte for byte, so that a label
	// or a tag is never found inside code.
	words  string
	fences []fence
	source llm.Response
}

func newProse(resp llm.Response, text string) prose {
	p := prose{text: text, fences: findFences(text), source: resp}
	words := []byte(text)
	for _, f := range p.fences {
		copy(words[f.start:], strings.Repeat("`", f.end-f.start))
	}
	p.words = string(words)
	return p
}

// find returns the span of the first match in the words from an offset on. If
// there is none, both ends are the length of the text.
func (p prose) find(pattern *regexp.Regexp, from int) (start, end int) {
	for _, at := range pattern.FindAllStringIndex(p.words, -1) {
		if at[0] >= from {
			return at[0], at[1]
		}
	}
	return len(p.text), len(p.text)
}

// fenceIn returns the first fence that starts within a span.
func (p prose) fenceIn(from, to int) (fence, bool) {
	for _, f := range p.fences {
		if f.start >= from && f.start < to {
			return f, true
		}
	}
	return fence{}, false
}

// acting returns the step for an action that ends at an offset. The conversation
// keeps nothing after it, since that could only be an invented result.
func (p prose) acting(a action, end int, whole bool) step {
	message := p.source.Message()
	if p.text != message.Text || len(message.Calls) > 0 || strings.TrimSpace(p.text[end:]) != "" {
		message = llm.Message{Role: llm.RoleAssistant, Text: strings.TrimSpace(p.text[:end])}
	}
	return step{message: message, actions: []action{a}, whole: whole}
}

// unlabelled reads an answer that announces no action. A final answer is final,
// whatever code it shows. Failing that, the first fence in one of the languages is the action.
func (p prose) unlabelled(languages ...string) step {
	if start, end := p.find(finalLabel, 0); start < len(p.text) {
		if reply := strings.TrimSpace(p.text[end:]); reply != "" {
			return step{reply: reply}
		}
		return step{reply: strings.TrimSpace(p.text[:start])}
	}
	for _, f := range p.fences {
		if language := languageOf(f.tag); slices.Contains(languages, language) {
			s := p.acting(action{tool: language, language: language, code: f.code}, f.end, f.closed)
			s.incidental = strings.TrimSpace(p.text[:f.start]+p.text[f.end:]) != ""
			return s
		}
	}
	return step{reply: strings.TrimSpace(p.text)}
}

// finalAnswer is the part of llm.Form that all text agents share.
type finalAnswer struct{}

func (finalAnswer) Final(text string) string { return "Final Answer: " + text }

func observation(output string, _ bool) string { return "Observation:\n" + output }
