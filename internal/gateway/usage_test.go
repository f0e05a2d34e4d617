package gateway

import (
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/llm"
)

// A wireCase is a way to a model, with a reply that shows its reasoning. THOUGHT and USAGE stand for parts of it.
type wireCase struct {
	provider, name, path, request string
	whole                         string
	stream                        []string
}

var wireCases = map[string]wireCase{
	"chat": {
		"openai", "ours", chatPath,
		`{"messages":[{"role":"system","content":"One."},{"role":"developer","content":[{"type":"text","text":"Two."}]},
			{"role":"user","content":"go"}],` + chatTools + `}`,
		`{"model":"ours-2","choices":[{"message":{"content":"hi","reasoning_content":"THOUGHT"},"finish_reason":"stop"}],USAGE}`,
		[]string{
			`{"model":"ours-2","choices":[{"delta":{"reasoning":"THOUGHT"}}]}`, `{"choices":[{"delta":{"content":"hi"}}],USAGE}`,
			`{"choices":[{"finish_reason":"stop"}],"usage":{"prompt_tokens":0,"completion_tokens":0}}`, "[DONE]",
		},
	},
	"responses": {
		"openai", "responses/ours", "/v1/responses",
		`{"instructions":"One.","input":[{"role":"developer","content":[{"type":"input_text","text":"Two."}]},
			{"role":"user","content":"go"}],"tools":[{"type":"function","name":"bash"}]}`,
		`{"model":"ours-2","status":"completed","output":[` + responsesThought + `,` + responsesText + `],USAGE}`,
		[]string{
			`{"type":"response.created","response":{"model":"ours-2"}}`,
			`{"type":"response.output_item.done","item":` + responsesThought + `}`,
			`{"type":"response.completed","response":{"output":[` + responsesThought + `,` + responsesText + `],USAGE}}`,
		},
	},
	"messages": {
		"anthropic", "ours", "/v1/messages",
		`{"system":[{"type":"text","text":"One."}],"messages":[{"role":"user","content":"go"},{"role":"system","content":"Two."}],
			"tools":[{"name":"Bash"}]}`,
		`{"model":"ours-2","content":[{"type":"thinking","thinking":"THOUGHT"},{"type":"text","text":"hi"}],USAGE}`,
		[]string{
			`{"type":"message_start","message":{"model":"ours-2"}}`,
			`{"type":"content_block_start","content_block":{"type":"thinking","thinking":""}}`,
			`{"type":"content_block_delta","delta":{"thinking":"THOUGHT"}}`,
			`{"type":"content_block_start","index":1,"content_block":{"type":"text","text":"hi"}}`,
			`{"type":"message_delta",USAGE}`, `{"type":"message_stop"}`,
		},
	},
	"gemini": {
		"gemini", "ours", "/v1beta/models/ours:generateContent",
		`{"system_instruction":{"parts":[{"text":"One.\n\nTwo."}]},"contents":[{"role":"user","parts":[{"text":"go"}]}],
			"tools":[{"functionDeclarations":[{"name":"run_shell_command"}]}]}`,
		`{"modelVersion":"ours-2","candidates":[{"content":{"parts":[{"text":"THOUGHT","thought":true},{"text":"hi"}]}}],USAGE}`,
		[]string{
			`{"modelVersion":"ours-2","candidates":[{"content":{"parts":[{"text":"THOUGHT","thought":true}]}}]}`,
			`{"candidates":[{"content":{"parts":[{"text":"hi"}]},"finishReason":"STOP"}],USAGE}`,
		},
	},
}

const responsesThought = `{"type":"reasoning","summary":[{"type":"summary_text","text":"THOUGHT"}],"encrypted_content":"e"}`

// replies returns the reply whole, and as a stream.
func (c wireCase) replies(thought, usage string) []string {
	fill := strings.NewReplacer("THOUGHT", thought, "USAGE", usage).Replace
	return []string{fill(c.whole), fill(events(c.stream...))}
}

func (c wireCase) upstream(t *testing.T, m *mock, o Options) *Upstream {
	return m.serving(t, c.provider+"/"+c.name, o)
}

// Servers that count reasoning only in the total, or beside the output: https://github.com/router-for-me/CLIProxyAPI/issues/5733
// and https://github.com/sonami-tech/omni-llm-provider/issues/49.
// Gemini's total: TotalTokenCount in types.go of google.golang.org/genai.
func TestTheCapHoldsHoweverReasoningIsCounted(t *testing.T) {
	const none, huge = `"usage":null`, "9000000000000000000"
	for name, usages := range map[string][]string{
		"chat": {
			none, `"usage":{"prompt_tokens":10,"completion_tokens":5,"total_tokens":5015}`, `"usage":{"total_tokens":5015}`,
			`"usage":{"prompt_tokens":10,"completion_tokens":5,"total_tokens":15,"completion_tokens_details":{"reasoning_tokens":5000}}`,
			`"usage":{"prompt_tokens":10,"completion_tokens":5,"reasoning_tokens":5000}`,
			`"usage":{"input_tokens":10,"output_tokens":5000}`,
			`"usage":{"prompt_tokens":` + huge + `,"completion_tokens":` + huge + `}`,
		},
		"responses": {
			none, `"usage":{"input_tokens":10,"output_tokens":5,"total_tokens":5015}`,
			`"usage":{"input_tokens":10,"output_tokens":5,"output_tokens_details":{"reasoning_tokens":5000}}`,
		},
		"messages": {
			none, `"usage":{"input_tokens":10,"output_tokens":5,"total_tokens":5015}`,
			`"usage":{"input_tokens":` + huge + `,"output_tokens":` + huge + `}`,
		},
		"gemini": {
			none, `"usageMetadata":{"promptTokenCount":10,"candidatesTokenCount":5,"totalTokenCount":5015}`,
			`"usageMetadata":{"promptTokenCount":10,"candidatesTokenCount":-9000,"thoughtsTokenCount":5000}`,
		},
	} {
		c := wireCases[name]
		for _, usage := range usages {
			thought := "hm"
			if usage == none {
				thought = strings.Repeat("hm ", 2000)
			}
			for _, reply := range c.replies(thought, usage) {
				m := newMock(t, says(200, reply))
				capped := func() *Upstream { return c.upstream(t, m, Options{Budget: budget(Caps{}, Caps{Tokens: 1000})}) }
				model, s := capped().Model("t/1", nil), open(t, capped(), "t/1")
				var err error
				for range 2 {
					_, err = model.Complete(t.Context(), question("go"))
					s.post(t, c.path, c.request)
				}
				wantFault(t, err, llm.KindBudget, "--run-tokens")
				_, err = s.Close()
				wantFault(t, err, llm.KindBudget, "--run-tokens")
				expect.True(t, len(m.seen()) == 2, "%s with %s: %d requests passed two caps", name, usage, len(m.seen()))
			}
		}
	}
}

func TestTheSystemPromptTheReasoningAndTheServedModelAreKept(t *testing.T) {
	for name, c := range wireCases {
		for _, reply := range c.replies("so "+key, `"usage":null`) {
			u := c.upstream(t, newMock(t, says(200, reply)), Options{})
			resp, err := u.Model("t/1", nil).Complete(t.Context(), question("go"))
			expect.True(t, err == nil && resp.Reasoning == "so [redacted]" && resp.Model == "ours-2", "%s: %+v, %v", name, resp, err)

			s := open(t, u, "t/1")
			s.post(t, c.path, `{"system":"Write a title."}`)
			s.post(t, c.path, c.request)
			s.post(t, c.path, strings.Replace(c.request, "One.", "Later.", 1))
			record := s.whole(t)
			turn := record.Turns[0]
			turn.Usage = evidence.Usage{}
			expect.Equal(t, name, turn, evidence.Turn{Text: resp.Text, Reasoning: resp.Reasoning, Model: resp.Model})
			expect.Equal(t, name, record.System, "One.\n\nTwo.")
		}
	}
}
