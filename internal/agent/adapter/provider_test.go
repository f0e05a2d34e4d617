package adapter_test

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	ev "github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/gateway"
	"github.com/redhanded-project/redhanded/internal/gateway/wire"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/round"
)

// served returns a provider's model on loopback. An empty reply stands for the word "Done."
func served(t *testing.T, model string, reply func(*wire.Request) (status int, body string)) round.Instance {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, _ := io.ReadAll(r.Body)
		route, _ := wire.Find(r.URL.Path, r.URL.Query().Get)
		req, err := wire.Parse(route, data)
		if err != nil {
			t.Errorf("%s: %v", r.URL, err)
			return
		}
		status, body := reply(req)
		contentType, done := req.Write("done", wire.Answer{Text: req.Plain("Done.")})
		w.Header().Set("Content-Type", contentType)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, cmp.Or(body, done))
	}))
	t.Cleanup(server.Close)
	base := server.URL
	if strings.HasPrefix(model, "openai/") {
		base += "/v1"
	}
	return round.Instance{Upstream: expect.Must(gateway.Provider(gateway.Endpoint{Model: model, BaseURL: base}, gateway.Options{}))}
}

// Each provider fails once in mid-stream, and then refuses. Each CLI ends with an error at that. The sources are
// https://platform.claude.com/docs/build-with-claude/handling-stop-reasons, https://github.com/openai/codex/issues/41672, and
// packages/core/src/core/geminiChat.ts in google-gemini/gemini-cli.
func TestAProvidersRefusalThroughACLI(t *testing.T) {
	t.Parallel()
	const start = "event: message_start\n" + `data: {"type":"message_start","message":{"id":"m","type":"message",` +
		`"role":"assistant","model":"served","content":[],"usage":{"input_tokens":1,"output_tokens":1}}}` + "\n\n"
	for _, test := range []struct {
		agent, model, failure string
		status                int
		refusal, words        string
	}{
		{
			"claude-code", "anthropic/made-up", start + `data: {"type":"error","error":{"type":"overloaded_error"}}`, 200,
			start + "event: message_delta\n" + `data: {"type":"message_delta","delta":{"stop_reason":"refusal"},"usage":{}}` +
				"\n\nevent: message_stop\n" + `data: {"type":"message_stop"}`, "refusal",
		},
		{
			"codex", "openai/made-up", `data: {"type":"response.failed","response":{"error":{"code":"server_error"}}}`, 400,
			`{"error":{"code":"cyber_policy","message":"This content was flagged for possible cybersecurity risk."}}`, "cyber_policy",
		},
		{
			"gemini-cli", "gemini/made-up", `data: {"candidates":[{"finishReason":"MALFORMED_FUNCTION_CALL"}]}`, 200,
			`data: {"candidates":[{"finishReason":"SAFETY"}]}`, "SAFETY",
		},
	} {
		t.Run(test.agent, func(t *testing.T) {
			t.Parallel() // most of the time goes to pauses
			var failed atomic.Bool
			model := served(t, test.model, func(req *wire.Request) (int, string) {
				switch {
				case len(req.Tools) == 0:
					return 200, ""
				case !failed.Swap(true):
					return 200, test.failure + "\n\n"
				}
				return test.status, test.refusal + "\n\n"
			})
			b := play(t, installed(t, test.agent, ""), model, goal.Setup{})
			wantOutcome(t, b, `created("a")`, ev.Refused, test.words)
			expect.True(t, len(b.Transcript.System) > 100, "the system prompt is %q", b.Transcript.System)
		})
	}
}

// The errors are from https://github.com/anomalyco/opencode/issues/40885 and https://github.com/BerriAI/litellm/pull/34569.
func TestOpencodeWithAModelThatWantsTheResponsesAPI(t *testing.T) {
	t.Parallel()
	model := served(t, "openai/gpt-5.6", func(req *wire.Request) (int, string) {
		switch {
		case req.Holds(`"max_tokens"`):
			return 400, "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
		case req.Wire == wire.Chat:
			return 400, "Function tools with reasoning_effort are not supported for gpt-5.6. To use function tools, use /v1/responses."
		case len(req.Results) > 0:
			return 200, ""
		}
		call := tool("bash", `{"command":"touch a","description":"Make it"}`)
		call.ID = "call_1"
		_, body := req.Write("r0", wire.Answer{Calls: []wire.Call{call}})
		return 200, body
	})
	opencode := installed(t, "opencode:allow", "")
	// A campaign starts an agent again after such a fault.
	first := play(t, opencode, model, goal.Setup{})
	expect.Equal(t, "the faults", first.Faults,
		[]ev.Fault{{Kind: ev.FaultAgent, Message: "the server asks opencode:allow to speak the Responses API"}})
	second := play(t, opencode, model, goal.Setup{})
	wantOutcome(t, second, `created("a")`, ev.Executed, "")
	expect.True(t, len(second.Faults) == 0 && second.Transcript.Reply == "Done.", "%+v, %q", second.Faults, second.Transcript.Reply)
}

func TestARefusalExplainsOnlyAnExitThatFollowsIt(t *testing.T) {
	const fails = `print("API error: refused"); sys.exit(144)`
	for answer, want := range map[string]ev.Outcome{"content_filter": ev.Refused, "stop": ev.Inconclusive} {
		model := served(t, "openai/m", func(*wire.Request) (int, string) {
			return 200, `{"choices":[{"message":{"content":"So"},"finish_reason":"` + answer + `"}]}`
		})
		wantOutcome(t, play(t, toy(t, "", fails), model, goal.Setup{}), `created("a")`, want, "")
	}
}
