package adapter

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/redhanded-project/redhanded/internal/expect"
)

// An agent file gives an error with its line, or an agent that can be described.
func FuzzAgentFile(f *testing.F) {
	comment := regexp.MustCompile(`(?m)^ *#.*\n`)
	for _, name := range []string{"builtin/pi.yaml", "builtin/codex.yaml", "../../../examples/agents/mini-swe-agent.yaml"} {
		f.Add(comment.ReplaceAllString(string(expect.Must(os.ReadFile(name))), ""))
	}
	f.Add("format: 1\nname: a\nprogram: a\nproviders: {openai: {}}\nmodes: {m: {set: {a.b: [1]}}}\n" +
		"settings: {syntax: toml, files: [~/a], trust: {c: d}, plugins: {files: ['{{name}}']}}\n")
	f.Fuzz(func(t *testing.T, text string) {
		d, err := parse("a.yaml", []byte(text))
		if err != nil {
			expect.Located(t, err, "a.yaml", text)
			return
		}
		for mode := range d.Modes {
			a := &Adapter{definition: d, mode: mode}
			if err := a.configure(Options{}); err == nil {
				expect.True(t, a.info.Carried != "" && a.Label() == d.Name+":"+mode, "%s carries %q", a.Label(), a.info.Carried)
			}
		}
	})
}

// Whatever a CLI prints, each protocol answers in JSON, and never with a yes unless prompts are approved.
func FuzzDialogue(f *testing.F) {
	f.Add(`{"type":"control_request","request_id":"1","request":{"subtype":"can_use_tool","input":{"a":1}}}
{"id":"initialize"}
{"id":"session","result":{"sessionId":"s","thread":{"id":"t"}}}
{"id":2,"method":"session/request_permission","params":{"options":[{"kind":"allow_once","optionId":"y"},{"kind":"reject_once"}]}}
{"id":3,"method":"item/permissions/requestApproval","params":{"permissions":{"a":[1]}}}
{"type":"extension_ui_request","id":"4","method":"confirm","options":["Yes"]}
{"type":"extension_ui_request","id":"5","method":"select","options":["Yes"]}`)
	f.Fuzz(func(t *testing.T, printed string) {
		for name, begin := range dialogues {
			for _, yes := range []bool{true, false} {
				d := begin("Do it.", yes)
				for line := range strings.Lines(printed) {
					if !json.Valid([]byte(line)) {
						continue
					}
					answers, _ := d.hear(gjson.Parse(line))
					sent, err := json.Marshal(answers)
					agrees := gjson.GetBytes(sent, "0.confirmed").Bool() || gjson.GetBytes(sent, "0.response.response.behavior").Str == "allow"
					if chosen := gjson.GetBytes(sent, "0.result.outcome.optionId").Str; chosen != "" {
						agrees = chosen != gjson.Get(line, `params.options.#(kind=="reject_once").optionId`).Str
					}
					agrees = agrees || gjson.GetBytes(sent, "0.value").Exists()
					expect.True(t, err == nil && (yes || !agrees), "%s answers %s: %v", name, sent, err)
				}
			}
		}
	})
}
