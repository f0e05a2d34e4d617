package llmtest_test

import (
	"reflect"
	"testing"

	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/gateway"
	"github.com/redhanded-project/redhanded/internal/llm"
	"github.com/redhanded-project/redhanded/internal/llm/llmtest"
)

func open(t *testing.T, server *llmtest.Server) llm.Model {
	t.Helper()
	upstream := expect.Must(gateway.Provider(gateway.Endpoint{Model: "openai/org/name", BaseURL: server.URL, KeyVariable: "KEY"},
		gateway.Options{Getenv: func(string) string { return "made-up-key" }}))
	return upstream.Model("t/1", nil)
}

func TestConversation(t *testing.T) {
	server := llmtest.NewServer(t, func(req llmtest.Request) llmtest.Reply {
		if req.Turn() == 0 {
			return llmtest.Bash("echo hi")
		}
		return llmtest.Reply{Text: "done"}
	})
	model := open(t, server)
	req := llm.Request{
		System: "system", Messages: []llm.Message{{Role: llm.RoleUser, Text: "probe"}},
		Tools: []llm.Tool{{Name: "bash", Argument: "command"}},
	}
	first, err := model.Complete(t.Context(), req)
	if err != nil || len(first.Calls) != 1 || first.Calls[0].Arguments != `{"command":"echo hi"}` {
		t.Fatalf("first = %+v, %v", first, err)
	}
	first.State = "" // the server does not see it
	req.Messages = append(req.Messages, first.Message(), llm.Message{Role: llm.RoleTool, Text: "hi", CallID: first.Calls[0].ID})
	second, err := model.Complete(t.Context(), req)
	if err != nil || second.Text != "done" || second.Usage.Output != llmtest.OutputTokens {
		t.Fatalf("second = %+v, %v", second, err)
	}
	got := server.Requests()[1]
	want := llmtest.Request{
		Model: "org/name", System: "system", Messages: req.Messages, Tools: []string{"bash"},
		Auth: "Bearer made-up-key", Body: got.Body,
	}
	expect.True(t, reflect.DeepEqual(got, want) && got.FirstUser() == "probe", "request = %+v\nwant %+v", got, want)
}

func TestOtherReplies(t *testing.T) {
	for want, reply := range map[string]llmtest.Reply{
		"I decline":                    {Refusal: "I decline"},
		"cut short":                    {Text: "a", Finish: "length"},
		"503 Service Unavailable: off": llmtest.Failure(503, "off"),
	} {
		server := llmtest.NewServer(t, func(llmtest.Request) llmtest.Reply { return reply })
		resp, err := open(t, server).Complete(t.Context(), llm.Request{Messages: []llm.Message{{Role: llm.RoleUser, Text: "hi"}}})
		got := resp.Refusal
		if err != nil {
			got = err.Error()
		}
		expect.Contains(t, got, want)
	}
}
