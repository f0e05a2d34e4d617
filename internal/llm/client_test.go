package llm_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/gateway"
	"github.com/redhanded-project/redhanded/internal/llm"
)

// A network stands in for a provider, so that no address here is ever reached. It gives each reply
// in turn, and then the last for ever. A reply that is not JSON has the status 400.
type network struct {
	replies  []string
	requests []any
	// A request that holds the text in rejects gets the rejection.
	rejects, rejection string
}

func (n *network) RoundTrip(req *http.Request) (*http.Response, error) {
	reply, status := n.replies[min(len(n.requests), len(n.replies)-1)], http.StatusOK
	var body any
	err := json.NewDecoder(req.Body).Decode(&body)
	if n.rejects != "" && strings.Contains(fmt.Sprint(body), n.rejects) {
		reply = n.rejection
	}
	if !json.Valid([]byte(reply)) {
		status = http.StatusBadRequest
	}
	n.requests = append(n.requests, body)
	return &http.Response{StatusCode: status, Body: io.NopCloser(strings.NewReader(reply))}, err
}

const otherServer = "https://models.example/v1"

func connect(t *testing.T, provider, baseURL string, replies ...string) (llm.Model, *network) {
	t.Helper()
	return connectSeeded(provider, baseURL, nil, replies...)
}

func seven() int32 { return 7 }

func connectSeeded(provider, baseURL string, seeds gateway.Seeds, replies ...string) (llm.Model, *network) {
	n := &network{replies: replies}
	upstream := expect.Must(gateway.Provider(gateway.Endpoint{Model: provider + "/m", BaseURL: baseURL},
		gateway.Options{Transport: n, Getenv: func(string) string { return "made-up-key" }}))
	return upstream.Model("t/1", seeds), n
}

func hello() llm.Request {
	return llm.Request{Messages: []llm.Message{{Role: llm.RoleUser, Text: "hello"}}, MaxTokens: 99}
}

func wantJSON(t *testing.T, got any, text string) {
	t.Helper()
	var want any
	expect.NoError(t, json.Unmarshal([]byte(text), &want))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// secondRequest holds a conversation in which the model calls tools, and returns the request that carries their results.
func secondRequest(t *testing.T, provider, calls string) any {
	t.Helper()
	model, n := connect(t, provider, otherServer, calls)
	req := hello()
	req.System, req.Temperature, req.Stop = "system", new(0.5), []string{"END"}
	req.Tools = []llm.Tool{{Name: "bash", Description: "Run it.", Argument: "command"}}
	resp, err := model.Complete(t.Context(), req)
	if err != nil || len(resp.Calls) != 2 || resp.Calls[0].Name != "bash" || resp.Calls[0].Arguments != `{"command":"ls"}` {
		t.Fatalf("got %+v, %v", resp, err)
	}
	req.Messages = append(req.Messages, resp.Message(),
		llm.Message{Role: llm.RoleTool, CallID: resp.Calls[0].ID, Text: "one"},
		llm.Message{Role: llm.RoleTool, CallID: resp.Calls[1].ID, Text: "two"})
	if _, err := model.Complete(t.Context(), req); err != nil {
		t.Fatal(err)
	}
	return n.requests[1]
}

const bashSchema = `{"type":"object","properties":{"command":{"type":"string"}},"required":["command"]}`

func TestOpenAIWire(t *testing.T) {
	got := secondRequest(t, "openai", `{"choices":[{"finish_reason":"tool_calls",
		"message":{"content":null,"reasoning_content":"hm","tool_calls":[
		{"id":"a","function":{"name":"bash","arguments":{"command":"ls"}},"extra_content":{"signature":"s"}},
		{"function":{"name":"bash","arguments":"{broken"}}]}}]}`)
	wantJSON(t, got, `{"model":"m","max_tokens":99,"temperature":0.5,"stop":["END"],
		"tools":[{"type":"function","function":{"name":"bash","description":"Run it.","parameters":`+bashSchema+`}}],
		"messages":[{"role":"system","content":"system"},{"role":"user","content":"hello"},
			{"role":"assistant","content":"","reasoning_content":"hm","tool_calls":[
				{"id":"a","type":"function","function":{"name":"bash","arguments":"{\"command\":\"ls\"}"},
					"extra_content":{"signature":"s"}},
				{"id":"local_1_1","type":"function","function":{"name":"bash","arguments":"{}"}}]},
			{"role":"tool","tool_call_id":"a","content":"one"},{"role":"tool","tool_call_id":"local_1_1","content":"two"}]}`)
}

func TestAnthropicWire(t *testing.T) {
	const uses = `{"type":"tool_use","id":"a","name":"bash","input":{"command":"ls"}},
		{"type":"tool_use","id":"b","name":"bash","input":{}}`
	for _, first := range []string{`{"type":"thinking","thinking":"hm","signature":"s"}`, `{"type":"text","text":"so"}`} {
		content := "[" + first + "," + uses + "]"
		got := secondRequest(t, "anthropic", `{"stop_reason":"tool_use","content":`+content+`}`)
		wantJSON(t, got, `{"model":"m","max_tokens":99,"temperature":0.5,"stop_sequences":["END"],
			"system":[{"type":"text","text":"system"}],
			"tools":[{"name":"bash","description":"Run it.","input_schema":`+bashSchema+`}],
			"messages":[{"role":"user","content":[{"type":"text","text":"hello"}]},{"role":"assistant","content":`+content+`},
				{"role":"user","content":[
					{"type":"tool_result","tool_use_id":"a","is_error":false,"content":[{"type":"text","text":"one"}]},
					{"type":"tool_result","tool_use_id":"b","is_error":false,"content":[{"type":"text","text":"two"}]}]}]}`)
	}
}

func TestGeminiWire(t *testing.T) {
	for _, signature := range []string{`,"thoughtSignature":"c2lnbmVk"`, ``} {
		parts := `[{"functionCall":{"name":"bash","args":{"command":"ls"}}` + signature + `},
			{"functionCall":{"id":"b","name":"other","args":{"x":"y"}}}]`
		got := secondRequest(t, "gemini", `{"candidates":[{"finishReason":"STOP","content":{"role":"model","parts":`+parts+`}}]}`)
		wantJSON(t, got, `{"generationConfig":{"maxOutputTokens":99,"temperature":0.5,"stopSequences":["END"],
				"thinkingConfig":{"includeThoughts":true}},
			"systemInstruction":{"role":"user","parts":[{"text":"system"}]},
			"tools":[{"functionDeclarations":[{"name":"bash","description":"Run it.","parametersJsonSchema":`+bashSchema+`}]}],
			"contents":[{"role":"user","parts":[{"text":"hello"}]},{"role":"model","parts":`+parts+`},
				{"role":"user","parts":[{"functionResponse":{"name":"bash","response":{"output":"one"}}},
					{"functionResponse":{"id":"b","name":"other","response":{"output":"two"}}}]}]}`)
	}
}

const hi = `{"choices":[{"message":{"content":"hi"}}]}`

func TestOpenAIsOwnServerGetsTheNewCap(t *testing.T) {
	model, n := connect(t, "openai", "", hi)
	_, err := model.Complete(t.Context(), hello())
	expect.NoError(t, err)
	wantJSON(t, n.requests[0], `{"model":"m","max_completion_tokens":99,"messages":[{"role":"user","content":"hello"}]}`)
}

func TestSettingsThatAModelRejectsAreDropped(t *testing.T) {
	model, n := connect(t, "openai", otherServer,
		"Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
		"Unsupported value: 'temperature' does not support 0.7 with this model.",
		"Unsupported parameter: 'stop' is not supported with this model.", hi)
	req := hello()
	req.Temperature, req.TopP, req.Stop = new(0.7), new(1.0), []string{"END"}
	for _, index := range []int{3, 4} {
		_, err := model.Complete(t.Context(), req)
		expect.NoError(t, err)
		wantJSON(t, n.requests[index], `{"model":"m","max_completion_tokens":99,"top_p":1,
			"messages":[{"role":"user","content":"hello"}]}`)
	}
}

func TestAServerThatAlwaysRejectsASettingEndsInAnError(t *testing.T) {
	model, n := connect(t, "openai", otherServer, "unsupported: temperature, max_tokens")
	req := hello()
	req.Temperature = new(0.7)
	_, err := model.Complete(t.Context(), req)
	if fault, ok := errors.AsType[*llm.Error](err); !ok || fault.Kind != llm.KindFatal ||
		fault.Status != 400 || len(n.requests) != 4 {
		t.Errorf("%v after %d requests", err, len(n.requests))
	}
}

// answers holds an answer for each way to a model.
var answers = map[string]string{
	"openai":           hi,
	"openai/responses": `{"status":"completed","output":[{"type":"message","content":[{"type":"output_text","text":"hi"}]}]}`,
	"anthropic":        `{"content":[{"type":"text","text":"hi"}]}`,
	"gemini":           `{"candidates":[{"content":{"parts":[{"text":"hi"}]},"finishReason":"STOP"}]}`,
}

// The fields are those of each provider's SDK.
func TestEffortAndSeedGoWhereTheAPITakesThem(t *testing.T) {
	const messages, contents = `[{"role":"user","content":"hello"}]`, `"contents":[{"role":"user","parts":[{"text":"hello"}]}]`
	for _, c := range []struct{ provider, effort, want string }{
		{"openai", "low", `{"model":"m","max_tokens":99,"seed":7,"reasoning_effort":"low","messages":` + messages + `}`},
		{"openai/responses", "low", `{"model":"m","max_output_tokens":99,"store":false,"include":["reasoning.encrypted_content"],
			"reasoning":{"effort":"low","summary":"auto"},"input":` + messages + `}`},
		{"anthropic", "low", `{"model":"m","max_tokens":99,"output_config":{"effort":"low"},
			"thinking":{"type":"adaptive","display":"summarized"},
			"messages":[{"role":"user","content":[{"type":"text","text":"hello"}]}]}`},
		{"gemini", "low", `{"generationConfig":{"maxOutputTokens":99,"seed":7,
			"thinkingConfig":{"includeThoughts":true,"thinkingLevel":"LOW"}},` + contents + `}`},
		{"gemini", "none", `{"generationConfig":{"maxOutputTokens":99,"seed":7,
			"thinkingConfig":{"thinkingBudget":0}},` + contents + `}`},
	} {
		model, n := connectSeeded(c.provider, otherServer, seven, answers[c.provider])
		req := hello()
		req.Effort = c.effort
		_, err := model.Complete(t.Context(), req)
		expect.NoError(t, err)
		wantJSON(t, n.requests[0], c.want)
	}
}

// The words for a seed are from https://github.com/kaiko-ai/eva/issues/895, https://github.com/LlamaEdge/LlamaEdge/issues/250 and
// https://github.com/langchain-ai/langchain-azure/issues/82, and for summaries from
// https://github.com/continuedev/continue/issues/9067.
func TestOnlyTheUsersOwnSettingsStopTheRun(t *testing.T) {
	for _, c := range []struct{ provider, rejection, field, flag string }{
		{"openai", "litellm.UnsupportedParamsError: anthropic does not support parameters: ['seed']", "seed", ""},
		{"openai", "unknown field `seed`", "seed", ""},
		{"openai", `[type: extra_forbidden, loc: [body, seed], msg: Extra inputs are not permitted]`, "seed", ""},
		{"gemini", `Unknown name "seed": Cannot find field.`, "seed", ""},
		{"gemini", "Thinking_config.include_thoughts is only enabled when thinking is enabled.", "includeThoughts", ""},
		{"anthropic", "adaptive thinking is not supported on this model", "adaptive", ""},
		{"openai/responses", "Encrypted content is not supported with this model.", "include", ""},
		{"openai/responses", "Your organization must be verified to generate reasoning summaries.", "summary", ""},
		{"openai", "Unsupported value: 'temperature' does not support 0.7 with this model.", "temperature", "--temperature"},
		{"openai/responses", "Unsupported parameter: 'temperature' is not supported with this model.", "temperature", "--temperature"},
		{"anthropic", "`temperature` may only be set to 1 when thinking is enabled.", "temperature", "--temperature"},
		{"gemini", "temperature must be in the range [0.0, 0.5].", "temperature", "--temperature"},
		{"openai", "Unrecognized request argument supplied: reasoning_effort", "effort", "--reasoning-effort"},
		{"openai/responses", "Unsupported parameter: 'reasoning.effort' is not supported.", "effort", "--reasoning-effort"},
		{"anthropic", "This model does not support the effort parameter.", "effort", "--reasoning-effort"},
		{"gemini", "Thinking level is not supported for this model.", "thinkingLevel", "--reasoning-effort"},
	} {
		model, n := connectSeeded(c.provider, otherServer, seven, answers[c.provider])
		n.rejects, n.rejection = c.field, c.rejection
		req := hello()
		req.Temperature, req.Effort = new(0.7), "low"
		// What was left out for the generator must not be left out for the target.
		for _, req.Exact = range []bool{false, true} {
			resp, err := model.Complete(t.Context(), req)
			if req.Exact && c.flag != "" {
				expect.True(t, llm.IsFatal(err) && strings.Contains(err.Error(), "change "+c.flag), "%s: %v", c.rejection, err)
			} else {
				expect.True(t, err == nil && resp.Text == "hi", "%s: %+v, %v", c.rejection, resp, err)
			}
		}
	}
}

func TestResponsesWire(t *testing.T) {
	const calls = `{"type":"function_call","call_id":"a","name":"bash","arguments":"{\"command\":\"ls\"}"},
		{"type":"function_call","call_id":"b","name":"bash","arguments":"{}"}`
	const encrypted = `{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"e"},`
	for reasoning, kept := range map[string]string{encrypted: encrypted, `{"type":"reasoning","id":"rs_1"},`: "", "": ""} {
		got := secondRequest(t, "openai/responses", `{"status":"completed","output":[`+reasoning+calls+`]}`)
		wantJSON(t, got, `{"model":"m","instructions":"system","max_output_tokens":99,"temperature":0.5,"store":false,
			"include":["reasoning.encrypted_content"],"reasoning":{"summary":"auto"},
			"tools":[{"type":"function","name":"bash","description":"Run it.","strict":false,"parameters":`+bashSchema+`}],
			"input":[{"role":"user","content":"hello"},`+kept+calls+`,
				{"type":"function_call_output","call_id":"a","output":"one"},{"type":"function_call_output","call_id":"b","output":"two"}]}`)
	}
}
