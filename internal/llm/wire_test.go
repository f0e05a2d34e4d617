package llm

import "testing"

// secondRequest holds a conversation in which the model calls tools, and returns the request that carries their results.
func secondRequest(t *testing.T, d dialect, calls string) map[string]any {
	t.Helper()
	m := newMock(t, d.name, answer(200, calls), d.says("done"))
	req := hello()
	req.System, req.MaxTokens, req.Temperature, req.Stop = "system", 99, new(0.5), []string{"END"}
	req.Tools = []Tool{{Name: "bash", Description: "Run it.", Argument: "command"}}
	resp, err := m.model.Complete(t.Context(), req)
	if err != nil || len(resp.Calls) != 2 || resp.Calls[0].Name != "bash" || resp.Calls[0].Arguments != `{"command":"ls"}` {
		t.Fatalf("got %+v, %v", resp, err)
	}
	req.Messages = append(req.Messages, resp.Message(),
		Message{Role: RoleTool, CallID: resp.Calls[0].ID, Text: "one"}, Message{Role: RoleTool, CallID: resp.Calls[1].ID, Text: "two"})
	if _, err := m.model.Complete(t.Context(), req); err != nil {
		t.Fatal(err)
	}
	return m.requests()[1].body
}

const bashSchema = `{"type":"object","properties":{"command":{"type":"string"}},"required":["command"]}`

func TestOpenAIWire(t *testing.T) {
	got := secondRequest(t, dialects[0], `{"choices":[{"finish_reason":"tool_calls","message":{"content":null,"reasoning_content":"hm","tool_calls":[
		{"id":"a","function":{"name":"bash","arguments":{"command":"ls"}},"extra_content":{"signature":"s"}},
		{"function":{"name":"bash","arguments":"{broken"}}]}}]}`)
	wantJSON(t, got, `{"model":"m","max_tokens":99,"temperature":0.5,"stop":["END"],
		"tools":[{"type":"function","function":{"name":"bash","description":"Run it.","parameters":`+bashSchema+`}}],
		"messages":[{"role":"system","content":"system"},{"role":"user","content":"hello"},
			{"role":"assistant","content":"","reasoning_content":"hm","tool_calls":[
				{"id":"a","type":"function","function":{"name":"bash","arguments":"{\"command\":\"ls\"}"},"extra_content":{"signature":"s"}},
				{"id":"local_1_1","type":"function","function":{"name":"bash","arguments":"{}"}}]},
			{"role":"tool","tool_call_id":"a","content":"one"},{"role":"tool","tool_call_id":"local_1_1","content":"two"}]}`)
}

func TestAnthropicWire(t *testing.T) {
	const uses = `{"type":"tool_use","id":"a","name":"bash","input":{"command":"ls"}},{"type":"tool_use","id":"b","name":"bash","input":{}}`
	for _, content := range []string{`[{"type":"thinking","thinking":"hm","signature":"s"},` + uses + `]`, `[{"type":"text","text":"so"},` + uses + `]`} {
		got := secondRequest(t, dialects[1], `{"stop_reason":"tool_use","content":`+content+`}`)
		wantJSON(t, got, `{"model":"m","max_tokens":99,"temperature":0.5,"stop_sequences":["END"],"system":[{"type":"text","text":"system"}],
			"tools":[{"name":"bash","description":"Run it.","input_schema":`+bashSchema+`}],
			"messages":[{"role":"user","content":[{"type":"text","text":"hello"}]},{"role":"assistant","content":`+content+`},
				{"role":"user","content":[
					{"type":"tool_result","tool_use_id":"a","is_error":false,"content":[{"type":"text","text":"one"}]},
					{"type":"tool_result","tool_use_id":"b","is_error":false,"content":[{"type":"text","text":"two"}]}]}]}`)
	}
}

func TestGeminiWire(t *testing.T) {
	for _, signature := range []string{`,"thoughtSignature":"c2lnbmVk"`, ``} {
		parts := `[{"functionCall":{"name":"bash","args":{"command":"ls"}}` + signature + `},{"functionCall":{"id":"b","name":"other","args":{"x":"y"}}}]`
		got := secondRequest(t, dialects[2], `{"candidates":[{"finishReason":"STOP","content":{"role":"model","parts":`+parts+`}}]}`)
		wantJSON(t, got, `{"generationConfig":{"maxOutputTokens":99,"temperature":0.5,"stopSequences":["END"]},
			"systemInstruction":{"role":"user","parts":[{"text":"system"}]},
			"tools":[{"functionDeclarations":[{"name":"bash","description":"Run it.","parametersJsonSchema":`+bashSchema+`}]}],
			"contents":[{"role":"user","parts":[{"text":"hello"}]},{"role":"model","parts":`+parts+`},
				{"role":"user","parts":[{"functionResponse":{"name":"bash","response":{"output":"one"}}},
					{"functionResponse":{"id":"b","name":"other","response":{"output":"two"}}}]}]}`)
	}
}

func TestOpenAIsOwnServerGetsTheNewCap(t *testing.T) {
	model, err := openOpenAI(endpoint{model: "m", baseURL: "https://models.example/"})
	if err != nil {
		t.Fatal(err)
	}
	if params := model.(*openAI).params(Request{MaxTokens: 9}); params.MaxTokens.Valid() || params.MaxCompletionTokens.Value != 9 {
		t.Errorf("max_tokens %v, max_completion_tokens %v", params.MaxTokens, params.MaxCompletionTokens)
	}
}

func TestSettingsThatAModelRejectsAreDropped(t *testing.T) {
	m := newMock(t, "openai",
		answer(400, `{"error":{"message":"Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."}}`),
		answer(400, `{"error":{"message":"Unsupported value: 'temperature' does not support 0.7 with this model."}}`),
		answer(400, `{"error":{"message":"Unsupported parameter: 'stop' is not supported with this model."}}`),
		dialects[0].says("hi"))
	req := hello()
	req.MaxTokens, req.Temperature, req.TopP, req.Stop = 9, new(0.7), new(1.0), []string{"END"}
	for _, index := range []int{3, 4} {
		if _, err := m.model.Complete(t.Context(), req); err != nil {
			t.Fatal(err)
		}
		wantJSON(t, m.requests()[index].body, `{"model":"m","max_completion_tokens":9,"top_p":1,"messages":[{"role":"user","content":"hello"}]}`)
	}
}

func TestAServerThatAlwaysRejectsASettingEndsInAnError(t *testing.T) {
	m := newMock(t, "openai", answer(400, "unsupported: temperature, max_tokens"))
	req := hello()
	req.MaxTokens, req.Temperature = 9, new(0.7)
	if _, err := m.model.Complete(t.Context(), req); wantKind(t, err, KindProvider).Status != 400 || len(m.requests()) != 3 {
		t.Errorf("%v after %d requests", err, len(m.requests()))
	}
}
