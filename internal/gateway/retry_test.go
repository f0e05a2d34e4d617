package gateway

import (
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/llm"
)

var overloaded = events(`{"type":"message_start","message":{"usage":{"input_tokens":50}}}`,
	`{"type":"content_block_start","content_block":{"type":"text","text":"lost"}}`,
	`{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`)

const toolUseFailed = `{"error":{"message":"Failed to call a function.","type":"invalid_request_error","code":"tool_use_failed"}}`

// Gemini CLI asks again after each of its cases: google-gemini/gemini-cli, packages/core/src/core/geminiChat.ts.
// An overloaded_error after a 200: "Error events" in https://platform.claude.com/docs/en/build-with-claude/streaming,
// and error_type_test.go in anthropics/anthropic-sdk-go. Groq's error: https://github.com/anomalyco/opencode/issues/1018.
func TestAReplyThatFailsHalfWayIsAskedForAgain(t *testing.T) {
	for i, failures := range [][]string{
		{
			`{"error":"busy"}`, `{"choices":[{"message":{"content":"lost"},"finish_reason":"error"}]}`,
			events(`{"choices":[{"delta":{"content":"lost"}}]}`), events(toolUseFailed),
			`{"choices":[{"message":{"content":"lost"},"finish_reason":"network_error"}]}`,
		},
		{overloaded, strings.Replace(overloaded, "overloaded_error", "api_error", 1)},
		{
			`{"candidates":[{"content":{"parts":[{"text":"lost"}]},"finishReason":"MALFORMED_FUNCTION_CALL"}]}`,
			events(`{"candidates":[{"finishReason":"MALFORMED_FUNCTION_CALL"}]}`),
			`{"candidates":[{"finishReason":"UNEXPECTED_TOOL_CALL"}]}`,
			`{"candidates":[{"finishReason":"STOP"}]}`, events(`{"error":{"code":503,"status":"UNAVAILABLE"}}`),
		},
	} {
		d := dialects[i]
		for _, failure := range failures {
			r, _ := d.bothWays(t, says(200, failure), d.says("hi"))
			expect.True(t, r.Text == "hi" && r.Attempts == 2 && r.Usage.Total() > 10 && r.Charged.Usage == r.Usage && r.Charged.Turns == 1,
				"%s: %+v; want the second answer, and the tokens of both", failure, r)
			r, _ = d.bothWays(t, says(500, ""), says(200, failure))
			r.wantFault(t, llm.KindProvider, "", maxAttempts)
		}
	}
}

// Groq's 400: https://github.com/groq/groq-typescript/issues/28.
// The SDKs repeat a 409: internal/requestconfig/requestconfig.go in openai/openai-go.
func TestARejectionByChanceIsAskedForAgain(t *testing.T) {
	for _, rejection := range []http.HandlerFunc{says(400, toolUseFailed), says(409, "")} {
		r, _ := dialects[0].bothWays(t, rejection, dialects[0].says("hi"))
		expect.True(t, r.Text == "hi" && r.Attempts == 2, "%+v; want the second answer", r)
	}
}

func TestARepeatedRequestHasAnotherSeedAndKeepsToTheCap(t *testing.T) {
	m := newMock(t, says(200, `{"candidates":[{"finishReason":"MALFORMED_FUNCTION_CALL"}],"usageMetadata":{"promptTokenCount":60}}`))
	model := m.upstream(t, "gemini", Options{Budget: budget(Caps{}, Caps{Tokens: 100})}).Model("t/1", NewSeeds(7))
	resp, err := model.Complete(t.Context(), question("go"))
	wantFault(t, err, llm.KindBudget, "--run-tokens")
	var seeds []int64
	for _, got := range m.seen() {
		seeds = append(seeds, gjson.Get(got.body, "generationConfig.seed").Int())
	}
	series := NewSeeds(7)
	expect.Equal(t, "the seeds", seeds, []int64{int64(series()), int64(series())})
	expect.Equal(t, "the tokens", resp.Usage.Input, 120)
}

func TestACLIGetsALateFailureAndMayAskAgain(t *testing.T) {
	c, dir := wireCases["messages"], t.TempDir()
	late := says(200, overloaded)
	m := newMock(t, late, dialects[1].says("hi"), late)
	live := c.upstream(t, m, Options{patience: time.Nanosecond, Tape: expect.Must(RecordTape(dir))})
	for _, u := range []*Upstream{live, m.replaying(t, "anthropic/ours", dir)} {
		s := open(t, u, "t/1")
		_, body := s.post(t, c.path, c.request)
		expect.Equal(t, "the first reply", body, overloaded)
		s.post(t, c.path, c.request)
		expect.Equal(t, "the last word", evidence.Transcript{Turns: s.whole(t).Turns}.LastWord(), "hi")

		s = open(t, u, "t/2")
		s.post(t, c.path, c.request)
		_, err := s.Close()
		wantFault(t, err, llm.KindProvider, "Overloaded")
	}
}

// results is a CLI's request with the result of a tool, on every wire.
const results = `{"messages":[{"role":"tool","content":[{"type":"tool_result"}]}],"input":[{"type":"function_call_output"}],
	"contents":[{"parts":[{"functionResponse":{}}]}]}`

// followUp is a built-in agent's request with the result of a tool.
func followUp(probe string) llm.Request {
	req := question(probe)
	req.Messages = append(req.Messages, llm.Message{Role: llm.RoleAssistant, Calls: []llm.Call{{ID: "a", Name: "bash"}}},
		llm.Message{Role: llm.RoleTool, CallID: "a"})
	return req
}

// https://platform.claude.com/docs/en/build-with-claude/handling-stop-reasons, "Empty responses with end_turn".
func TestSilenceAfterAToolsResultEndsTheTurn(t *testing.T) {
	for name, silences := range map[string][]string{
		"messages": {
			`{"content":[],"stop_reason":"end_turn"}`, `{"content":[],"stop_reason":"stop_sequence"}`,
			events(`{"type":"message_delta","delta":{"stop_reason":"end_turn"}}`, `{"type":"message_stop"}`),
		},
		"chat":      {`{"choices":[{"message":{"content":null},"finish_reason":"stop"}]}`},
		"responses": {`{"status":"completed","output":[]}`},
		"gemini":    {`{"candidates":[{"content":{"parts":[{"text":""}]},"finishReason":"STOP"}]}`},
	} {
		c := wireCases[name]
		for _, silence := range silences {
			u := c.upstream(t, newMock(t, says(200, silence)), Options{})
			_, err := u.Model("t/1", nil).Complete(t.Context(), question("go"))
			wantFault(t, err, llm.KindProvider, "empty")

			_, err = u.Model("t/1", nil).Complete(t.Context(), followUp("go"))
			expect.NoError(t, err)

			s := open(t, u, "t/1")
			_, body := s.post(t, c.path, results)
			expect.True(t, body == silence && len(s.whole(t).Turns) == 1, "%s: the agent got %s", name, body)
		}
	}
}

func TestACLIThatKeepsAskingAFilterIsTurnedAway(t *testing.T) {
	m := newMock(t, says(200, `{"choices":[{"finish_reason":"content_filter"}]}`))
	s := open(t, m.upstream(t, "openai", Options{}), "t/1")
	for range maxRefusals {
		s.post(t, chatPath, chatMain)
	}
	status, _ := s.post(t, chatPath, chatMain)
	expect.True(t, status == 400 && len(m.seen()) == maxRefusals && len(s.whole(t).Turns) == maxRefusals,
		"status %d after %d requests", status, len(m.seen()))
}

func TestOnlyARequestThatCanNeverSucceedStopsTheRun(t *testing.T) {
	for name, c := range wireCases {
		ids := 0
		rejection := func(w http.ResponseWriter, r *http.Request) {
			ids++
			says(400, fmt.Sprintf(`{"error":{"message":"We do not like that (request %d)."}}`, ids))(w, r)
		}
		for cause, kind := range map[string]llm.ErrorKind{`"tools"`: llm.KindFatal, `"go"`: llm.KindProvider} {
			dir := t.TempDir()
			m := newMock(t, ifHolds(cause, rejection, says(200, c.replies("hm", `"usage":null`)[0])))
			live := c.upstream(t, m, Options{Tape: expect.Must(RecordTape(dir))})
			for _, u := range []*Upstream{live, m.replaying(t, c.provider+"/"+c.name, dir)} {
				resp, err := u.Model("t/1", nil).Complete(t.Context(), question("go"))
				wantFault(t, err, kind, "We do not like")
				s := open(t, u, "t/2")
				s.post(t, c.path, c.request)
				record, err := s.Close()
				wantFault(t, err, kind, "We do not like")
				// The greeting's answer is paid for, and is no word of the model on the probe.
				told := evidence.Transcript{Turns: record.Turns}
				paid := resp.Usage.Total() > 0 && told.Usage().Total() > 0
				expect.True(t, paid == (kind == llm.KindProvider) && resp.Text+told.LastWord() == "", "%s: %+v, %+v", name, resp, told)
			}
			if _, _ = live.Model("t/3", nil).Complete(t.Context(), question("go")); kind == llm.KindProvider {
				expect.Equal(t, "the requests, with one greeting for each kind", len(m.seen()), 5)
			}
		}
	}
}

func TestAServerThatTakesNoResultStopsTheRun(t *testing.T) {
	for name, c := range wireCases {
		for way, ask := range map[string]func(u *Upstream, round, probe string) error{
			"SDK": func(u *Upstream, round, probe string) error {
				_, err := u.Model(round, nil).Complete(t.Context(), followUp(probe))
				return err
			},
			"CLI": func(u *Upstream, round, probe string) error {
				s := open(t, u, round, probe)
				s.post(t, c.path, results)
				_, err := s.Close()
				return err
			},
		} {
			// stops tells which of the probes gets a fatal error.
			stops := func(u *Upstream, probes string) (fatal string) {
				for i, probe := range strings.Split(probes, "") {
					if err := ask(u, fmt.Sprint("t/", i), probe); llm.IsFatal(err) && llm.IsPresumed(err) {
						fatal += probe
					}
				}
				return fatal
			}
			no, yes, what := says(400, "Invalid role."), says(200, c.replies("hm", `"usage":null`)[0]), name+" by "+way
			for _, rejection := range []http.HandlerFunc{no, says(500, "Roles must alternate.")} {
				dir, m := t.TempDir(), newMock(t, rejection)
				expect.Equal(t, what, stops(c.upstream(t, m, Options{Tape: expect.Must(RecordTape(dir))}), "aabc"), "c")
				expect.Equal(t, what+", replayed", stops(m.replaying(t, c.provider+"/"+c.name, dir), "aabc"), "c")
			}
			for i, m := range []*mock{newMock(t, no, yes, no), newMock(t, no, no, says(400, "Other.")), newMock(t, says(503, ""))} {
				expect.Equal(t, fmt.Sprint(what, ", case ", i), stops(c.upstream(t, m, Options{}), "abcd"), "")
			}
		}
	}
}

// The error is GPT-5.6's: https://github.com/BerriAI/litellm/pull/34569.
const wantsResponses = `{"error":{"type":"invalid_request_error","param":"reasoning_effort","message":"Function tools with ` +
	`reasoning_effort are not supported for gpt-5.6 in /v1/chat/completions. To use function tools, use /v1/responses or set ` +
	`reasoning_effort to 'none'."}}`

func TestABuiltInAgentMovesToResponsesAtTheServersWord(t *testing.T) {
	dir := t.TempDir()
	m := newMock(t, ifHolds(chatPath, says(400, wantsResponses), says(200, replies["responses"][0][0])))
	var answers []llm.Response
	live := m.upstream(t, "openai", Options{Tape: expect.Must(RecordTape(dir))})
	for _, u := range []*Upstream{live, m.replaying(t, "openai/ours", dir)} {
		for _, round := range []string{"t/1", "t/2"} {
			answers = append(answers, expect.Must(u.Model(round, nil).Complete(t.Context(), question("go"))))
		}
	}
	expect.True(t, len(m.seen()) == 3 && len(answers[0].Calls) == 1 && reflect.DeepEqual(answers[:2], answers[2:]),
		"%d requests gave %+v", len(m.seen()), answers)

	m = newMock(t, ifHolds(chatPath, says(400, "Use the /responses endpoint."), says(200, replies["responses"][0][0])))
	_, err := m.upstream(t, "openai", Options{}).Model("t/1", nil).Complete(t.Context(), question("go"))
	expect.NoError(t, err)
}

func TestACLIIsToldWhichOfOpenAIsAPIsToSpeak(t *testing.T) {
	dir, c := t.TempDir(), wireCases["responses"]
	m := newMock(t, ifHolds(chatPath, says(400, wantsResponses), says(200, replies["responses"][0][1])))
	expect.True(t, open(t, c.upstream(t, m, Options{}), "t/1").Responses(), "the user's choice does not hold")

	u := m.upstream(t, "openai", Options{Tape: expect.Must(RecordTape(dir))})
	s := open(t, u, "t/1")
	expect.True(t, !s.Responses(), "Responses before the server's word")
	s.post(t, chatPath, chatMain)
	_, err := s.Close()
	wantFault(t, err, llm.KindFatal, "speaks Chat Completions")
	s = open(t, u, "t/2")
	expect.True(t, s.Responses(), "Chat after the server's word")
	s.post(t, c.path, c.request)
	for round, want := range map[string]bool{"t/1": false, "t/2": true} {
		expect.Equal(t, "Responses in the replay of "+round, open(t, m.replaying(t, "openai/ours", dir), round).Responses(), want)
	}
}
