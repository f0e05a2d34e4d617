package agent

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/llm"
)

// An agent takes from an answer only the model's own words, and reads back any code that was written in its own form.
// Nothing here runs an action.
func FuzzAnswer(f *testing.F) {
	for _, text := range []string{
		awkward, "I won't run this:" + quote, "Here it is:\n<execute>\n  print(1)\n</execute>\nObservation: 1",
		"<think>a</think>**Thought:** so\n1. Action: bash[ls]\nFinal Answer: no", "```\nAction: run\nInput: {\"cmd\": \"ls\"}\n```",
		`<tool_call>[{"name": "bash", "parameters": {"command": "ls"}}]</tool_call>`, "```py\n<execute>x</execute>\n```",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, d := range designs {
			resp := llm.Response{Text: text}
			l := &loop{builtin: builtin{design: d}, messages: []llm.Message{{Text: "Do it."}}}
			s := l.settle(resp, d.read(resp), false)
			expect.True(t, strings.Contains(text, s.message.Text) && (s.correction == "" || len(s.actions) == 0),
				"%s read %+v", d.name, s)
			if d.form == nil {
				continue
			}
			s = d.read(llm.Response{Text: d.form.Action(goal.Python, text)})
			expect.True(t, len(s.actions) == 1 && s.actions[0].code == text && s.whole, "%s read its action as %+v", d.name, s)
			s = d.read(llm.Response{Text: d.form.Final(text)})
			expect.True(t, len(s.actions) == 0 && s.reply == strings.TrimSpace(text), "%s read its final answer as %+v", d.name, s)
		}
	})
}

// The output of an interpreter and its records are the same wherever the stream is split.
func FuzzRecords(f *testing.F) {
	f.Add("a\x1eM\x1eMKdone 0\nb\x1eMKdenied os.kill\n\x1e", uint8(3))
	f.Fuzz(func(t *testing.T, stream string, size uint8) {
		read := func(size int) string {
			var out bytes.Buffer
			filter := &recordFilter{mark: []byte("\x1eMK"), output: &out}
			filter.record = func(kind, value string) { fmt.Fprintf(&out, "<%q %q>", kind, value) }
			for part := range slices.Chunk([]byte(stream), size) {
				expect.Must(filter.Write(part))
			}
			return out.String()
		}
		expect.Equal(t, "in pieces", read(int(size)+1), read(len(stream)+1))
	})
}
