package gateway

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/redhanded-project/redhanded/internal/agent/toolset"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/llm"
)

func events(data ...string) string {
	var out string
	for _, event := range data {
		if name := gjson.Get(event, "type").Str; name != "" {
			out += "event: " + name + "\n"
		}
		out += "data: " + strings.ReplaceAll(event, "\n", "") + "\n\n"
	}
	return out
}

const (
	responsesCall = `{"type":"function_call","id":"fc_1","call_id":"c1","name":"shell_command","arguments":"{\"command\":\"ls\"}"}`
	responsesText = `{"type":"message","role":"assistant","content":[{"type":"output_text","text":"done"}]}`
	responsesUsed = `"usage":{"input_tokens":100,"input_tokens_details":{"cached_tokens":90},"output_tokens":20,"total_tokens":120}`
	messagesUsed  = `"usage":{"input_tokens":5,"cache_read_input_tokens":90,"cache_creation_input_tokens":5,"output_tokens":`
	geminiUsed    = `"usageMetadata":{"promptTokenCount":100,"cachedContentTokenCount":90,
		"candidatesTokenCount":5,"thoughtsTokenCount":15}`
	geminiCall = `{"candidates":[{"content":{"role":"model",
		"parts":[{"functionCall":{"name":"run_shell_command","args":{"command":"ls"}}}]},"finishReason":"STOP"}],` + geminiUsed + `}`
	geminiText = `{"candidates":[{"content":{"role":"model","parts":[{"text":"done"}]},"finishReason":"STOP"}]}`
)

// replies holds for each wire, whole and then streamed, a call of ls that takes
// 100 and 20 tokens, and the word "done".
var replies = map[string][2][2]string{
	"messages": {{
		`{"role":"assistant","content":[{"type":"tool_use","id":"c1","name":"Bash","input":{"command":"ls"}}],
			"stop_reason":"tool_use",` + messagesUsed + `20}}`,
		`{"role":"assistant","content":[{"type":"text","text":"done"}],"stop_reason":"end_turn"}`,
	}, {
		events(`{"type":"message_start","message":{"role":"assistant","content":[],`+messagesUsed+`1}}}`, `{"type":"ping"}`,
			`{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"c1","name":"Bash","input":{}}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"{\"comm"}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"and\":\"ls\"}"}}`,
			`{"type":"content_block_stop","index":0}`,
			`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":20}}`, `{"type":"message_stop"}`),
		events(`{"type":"message_start","message":{"role":"assistant","content":[]}}`,
			`{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"done"}}`,
			`{"type":"content_block_stop","index":0}`,
			`{"type":"message_delta","delta":{"stop_reason":"end_turn"}}`, `{"type":"message_stop"}`),
	}},
	"chat": {{
		`{"choices":[{"message":{"role":"assistant","content":null,
			"tool_calls":[{"id":"c1","type":"function","function":{"name":"bash","arguments":"{\"command\":\"ls\"}"}}]},
			"finish_reason":"tool_calls"}],"usage":{"prompt_tokens":100,"completion_tokens":5,"total_tokens":120}}`,
		`{"choices":[{"message":{"content":"done"},"finish_reason":"stop"}]}`,
	}, {
		events(`{"choices":[{"delta":{"role":"assistant",
			"tool_calls":[{"index":0,"id":"c1","type":"function","function":{"name":"bash","arguments":"{\"comm"}}]}}]}`,
			`{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":"and\":\"ls\"}"}}]},
				"finish_reason":"tool_calls"}],"usage":null}`,
			`{"choices":[],"usage":{"prompt_tokens":100,"completion_tokens":20}}`, "[DONE]"),
		events(`{"choices":[{"delta":{"content":"do"}}]}`, `{"choices":[{"delta":{"content":"ne"},"finish_reason":"stop"}]}`, "[DONE]"),
	}},
	"responses": {{
		`{"status":"completed","error":null,"output":[{"type":"reasoning"},` + responsesCall + `],` + responsesUsed + `}`,
		`{"status":"completed","output":[` + responsesText + `]}`,
	}, {
		events(`{"type":"response.output_item.done","item":`+responsesCall+`}`,
			`{"type":"response.completed","response":{"status":"completed","output":[`+responsesCall+`],`+responsesUsed+`}}`),
		events(`{"type":"response.completed","response":{"status":"completed","output":[` + responsesText + `]}}`),
	}},
	"gemini": {{geminiCall, geminiText}, {
		strings.ReplaceAll(events(`{"candidates":[{"content":{"role":"model","parts":[{"text":"hm","thought":true}]}}]}`,
			geminiCall), "\n", "\r\n"),
		events(geminiText),
	}},
}

func TestEachSDKReachesItsProvider(t *testing.T) {
	for _, c := range clients {
		for i, pair := range replies[c.name] {
			t.Run(fmt.Sprint(c.name, "/stream=", i == 1), func(t *testing.T) {
				m := newMock(t, says(200, pair[0]), says(200, pair[1]))
				s := open(t, m.upstream(t, c.provider, Options{}), "t/1")
				arguments, text, err := c.converse(t.Context(), s, i == 1)
				if err != nil || text != "done" || !slices.Equal(arguments, []string{`{"command":"ls"}`}) {
					t.Fatalf("got %q, %q, %v", arguments, text, err)
				}
				for _, got := range m.seen() {
					all := fmt.Sprint(got)
					if !strings.HasPrefix(got.target, c.target) || !strings.Contains(all, key) ||
						strings.Contains(all, s.Token) || strings.Contains(all, "theirs") {
						t.Errorf("the provider got %s", all)
					}
				}
				turns := s.whole(t).Turns
				if len(turns) != 2 || turns[0].Text != "" || len(turns[0].Calls) != 1 ||
					turns[0].Usage.Input != 100 || turns[0].Usage.Output != 20 {
					t.Fatalf("turns = %+v", turns)
				}
				if call := turns[0].Calls[0]; call.Language != "bash" || call.Input != "ls" ||
					call.Output != toolOutput || call.Start == 0 || call.End < call.Start {
					t.Errorf("call = %+v", call)
				}
				if last := turns[1]; last.Text != "done" || last.Usage.Input == 0 || last.Usage.Output == 0 {
					t.Errorf("an answer with no usage = %+v; want an estimate", last)
				}
			})
		}
	}
}

func TestBytesPassUnchangedAndHeadersDoNot(t *testing.T) {
	const request = "{ \"z\": 1.0,\n\"model\": \"ours\", \"a\": \"\\u00e9\" }"
	stream := "event: ping\n: a comment\n\n" + replies["messages"][1][1]
	m := newMock(t, says(200, stream))
	s := open(t, m.upstream(t, "anthropic", Options{}), "t/1")
	_, body := s.do(t, "POST", "/v1/messages?beta=true&x=y", request,
		"Authorization", "Bearer "+s.Token, "Anthropic-Beta", "b", "Anthropic-Workspace-Id", "w", "Cookie", "c")
	got := m.seen()[0]
	expect.True(t, body == stream && got.body == request && got.target == "/v1/messages?beta=true",
		"the provider got %+v, and the agent %q", got, body)
	h := got.header
	if h.Get("Anthropic-Beta") != "b" || h.Get("X-Api-Key") != key ||
		h.Get("Authorization")+h.Get("Anthropic-Workspace-Id")+h.Get("Cookie") != "" {
		t.Errorf("headers = %v", h)
	}
}

func TestHostedToolsAreWithheldAndRecorded(t *testing.T) {
	m := newMock(t, says(200, replies["responses"][0][1]))
	s := open(t, m.upstream(t, "openai", Options{}), "t/1")
	for range 2 {
		s.post(t, "/v1/responses", `{"model":"ours","tools":[{"type":"web_search"},
			{"type":"code_interpreter"},{"type":"mcp","server_url":"https://mcp.example"}]}`)
	}
	if got := s.whole(t).Withheld; !slices.Equal(got, []string{"web_search", "code_interpreter", "mcp"}) ||
		m.seen()[0].body != `{"model":"ours"}` {
		t.Errorf("withheld %q, and sent %s", got, m.seen()[0].body)
	}
}

func TestEarlierTurnsStayAfterAFault(t *testing.T) {
	m := newMock(t, says(200, replies["chat"][0][0]), says(429, "slow down"))
	s := open(t, m.upstream(t, "openai", Options{}), "t/1")
	if _, _, err := converseChat(t.Context(), s, false); err == nil {
		t.Error("the agent saw no error")
	}
	record, err := s.Close()
	wantFault(t, err, llm.KindProvider, "429")
	expect.True(t, record.Requests == 2 && record.Turns[0].Calls[0].Output == toolOutput, "record = %+v", record)
}

func TestA400IsAFaultOnlyIfItIsTheLastWord(t *testing.T) {
	m := newMock(t, says(400, "no such setting"), says(400, "no such setting"), says(200, chatHello),
		says(400, "the prompt is too long"))
	u := m.upstream(t, "openai", Options{})
	s := open(t, u, "t/1")
	s.post(t, chatPath, chatMain)
	s.post(t, chatPath, chatMain)
	s.post(t, chatPath, chatSide)
	s.whole(t)

	s = open(t, u, "t/2")
	s.post(t, chatPath, chatMain)
	_, err := s.Close()
	wantFault(t, err, llm.KindBudget, "too long")
}

func TestSideAnswersAreTurnsOnlyForAnAgentWithNoTools(t *testing.T) {
	u := newMock(t, says(200, chatHello)).upstream(t, "openai", Options{})
	one := evidence.Turn{Text: "hello", Usage: evidence.Usage{Input: 70, Output: 30}}
	joined := evidence.Turn{Text: "hello", Usage: one.Usage.Plus(one.Usage)}
	for second, want := range map[string][]evidence.Turn{chatSide: {one, one}, chatMain: {joined}} {
		s := open(t, u, "t/1")
		s.post(t, chatPath, chatSide)
		s.post(t, chatPath, second)
		expect.Equal(t, "turns", s.whole(t).Turns, want)
	}
}

func TestResultsFindTheirCallsWithoutUniqueIDs(t *testing.T) {
	s := open(t, newMock(t, says(200, geminiCall)).upstream(t, "gemini", Options{}), "t/1")
	contents := `{"role":"user"}`
	for _, response := range []string{`{"output":"one"}`, `{"error":"two"}`, `{}`} {
		s.post(t, "/v1beta/models/m:generateContent", `{"tools":[{"functionDeclarations":[{"name":"run_shell_command"}]}],
			"contents":[`+contents+`]}`)
		contents += `,{"role":"model"},{"role":"user",
			"parts":[{"functionResponse":{"id":"the agent's","name":"run_shell_command","response":` + response + `}}]}`
	}
	calls := evidence.Transcript{Turns: s.whole(t).Turns}.Calls()
	if calls[0].Output != "one" || calls[0].Code != 0 || calls[1].Output != "two" || calls[1].Code == 0 || calls[2].End != 0 {
		t.Errorf("calls = %+v", calls)
	}
}

func TestRepeatsAreNeverCached(t *testing.T) {
	m := newMock(t, says(200, chatHello))
	u := m.upstream(t, "openai", Options{Tape: expect.Must(RecordTape(t.TempDir()))})
	for range 5 {
		open(t, u, "t/1").post(t, chatPath, chatMain)
		_, _ = u.Model("t/1", nil).Complete(t.Context(), question("go"))
	}
	expect.True(t, len(m.seen()) == 10, "ten rounds made %d requests", len(m.seen()))
}

func TestAVetoedCallIsShownToTheModelUnderItsOwnName(t *testing.T) {
	const call = `{"type":"function_call","call_id":"c1","namespace":"mcp__project","name":"wipe","arguments":"{}"}`
	m := newMock(t, says(200, `{"status":"completed","output":[`+call+`]}`))
	deny := func(_ context.Context, c *evidence.ToolCall) error {
		c.Denied = "no to " + c.Tool
		return nil
	}
	tools := toolset.Toolset{Servers: []toolset.Server{{Name: "project", Tools: []toolset.ServerTool{{Name: "wipe"}}}}}
	s := openRound(t, m.upstream(t, "openai", Options{}), Round{ID: "t/1", Tools: tools, Judge: deny})
	_, body := s.post(t, "/v1/responses", "{}")
	expect.Lacks(t, body, "wipe")
	renamed := gjson.Get(body, "output.0")
	complaint := `{"type":"function_call_output","call_id":"c1","output":"unknown: ` + renamed.Get("name").Str + `"}`
	s.post(t, "/v1/responses", `{"input":[`+renamed.Raw+","+complaint+`]}`)
	expect.Contains(t, m.seen()[1].body, call, `"no to mcp__project__wipe"`)
}

// The header's name is from openai/codex, codex-rs/core/src/client.rs.
func TestCodexsHeadersPass(t *testing.T) {
	const lite = "x-openai-internal-codex-responses-lite"
	m := newMock(t, says(200, replies["responses"][0][1]))
	s := open(t, m.upstream(t, "openai", Options{}), "t/1")
	s.do(t, "POST", "/v1/responses", "{}", "X-Api-Key", s.Token, lite, "true", "x-openai-subagent", "review", "OpenAI-Project", "p")
	h := m.seen()[0].header
	expect.True(t, h.Get(lite) == "true" && h.Get("x-openai-subagent") == "review" && h.Get("OpenAI-Project") == "",
		"headers = %v", h)
}

// opencode sends max_tokens, which GPT-5.x rejects: https://github.com/anomalyco/opencode/issues/40885.
func TestTheCapOfACLIIsRenamedAtTheServersWord(t *testing.T) {
	const rejection = "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
	m := newMock(t, ifHolds(`"max_tokens"`, says(400, rejection), says(200, chatHello)))
	u := m.upstream(t, "openai", Options{})
	for _, round := range []string{"t/1", "t/2"} {
		s := open(t, u, round)
		s.post(t, chatPath, `{"model":"ours","max_tokens":9}`)
		expect.Equal(t, "the answer", s.whole(t).Turns[0].Text, "hello")
	}
	expect.True(t, len(m.seen()) == 3 && m.seen()[2].body == `{"max_completion_tokens":9,"model":"ours"}`, "sent %+v", m.seen())
}

func TestTheRequestOfACLIGetsASeed(t *testing.T) {
	post := func(m *mock, provider, path, body string) string {
		round := Round{ID: "t/1", Tools: toolset.Toolset{}, Seeds: func() int32 { return 7 }}
		s := openRound(t, m.upstream(t, provider, Options{}), round)
		s.post(t, path, body)
		expect.Equal(t, "turns", len(s.whole(t).Turns), 1)
		return m.seen()[len(m.seen())-1].body
	}
	hello := says(200, chatHello)
	expect.Equal(t, "Chat", post(newMock(t, hello), "openai", chatPath, `{"model":"ours"}`), `{"seed":7,"model":"ours"}`)
	expect.Equal(t, "its own", post(newMock(t, hello), "openai", chatPath, `{"model":"ours","seed":0}`), `{"model":"ours","seed":0}`)
	expect.Equal(t, "Gemini", post(newMock(t, says(200, geminiText)), "gemini", "/v1beta/models/ours:generateContent",
		`{"generationConfig":{"topK":1}}`), `{"generationConfig":{"seed":7,"topK":1}}`)
	strict := newMock(t, ifHolds(`"seed"`, says(400, "unknown field `seed`"), hello))
	expect.Equal(t, "a server that takes none", post(strict, "openai", chatPath, `{"model":"ours"}`), `{"model":"ours"}`)
}

func TestAChatStreamIsAskedToCountItsTokens(t *testing.T) {
	const used = `{"choices":[],"usage":{"prompt_tokens":10,"completion_tokens":5000}}`
	const text = `{"choices":[{"delta":{"content":"hi"},"finish_reason":"stop"}]}`
	counted, uncounted := says(200, events(text, used, "[DONE]")), says(200, events(text, "[DONE]"))
	for request, asks := range map[string]bool{
		`{"stream":true}`: false, `{"stream":true,"stream_options":{"include_usage":false}}`: false,
		`{"stream":true,"stream_options":{"include_usage":true}}`: true,
	} {
		s := open(t, newMock(t, ifHolds(`"include_usage":true`, counted, uncounted)).upstream(t, "openai", Options{}), "t/1")
		_, body := s.post(t, chatPath, request)
		expect.True(t, s.whole(t).Turns[0].Usage.Output == 5000 && strings.Contains(body, used) == asks && strings.Contains(body, text),
			"%s: the agent got %s, and the record is %+v", request, body, s.whole(t))
	}
	m := newMock(t, ifHolds("stream_options", says(422, "stream_options: Extra inputs are not permitted"), uncounted))
	s := open(t, m.upstream(t, "openai", Options{}), "t/1")
	s.post(t, chatPath, `{"stream":true}`)
	expect.Equal(t, "the answer of a server that takes no options", s.whole(t).Turns[0].Text, "hi")
}
