package llm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

func TestNothingIsCached(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		m := newMock(t, d.name, d.says("hi"))
		for range 5 {
			if resp, err := m.ask(t); err != nil || resp.Text != "hi" || resp.Usage != (evidence.Usage{Input: 7, Output: 3}) {
				t.Fatalf("got %+v, %v", resp, err)
			}
		}
		seen := m.requests()
		if len(seen) != 5 || seen[0].path != d.path || !strings.HasSuffix(seen[0].header.Get(d.keyHeader), testKey) {
			t.Errorf("%d requests, the first %+v", len(seen), seen[0])
		}
	})
}

func TestRefusalsAreResponses(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		handlers := []http.HandlerFunc{
			answer(400, `{"error":{"code":"content_policy_violation","message":"no"}}`),
			answer(403, `{"error":{"code":403,"message":"m requires moderation on P. Your input was flagged for \"illicit\""}}`),
			answer(400, `{"error":{"code":"invalid_prompt","message":"flagged as potentially violating our usage policy"}}`),
		}
		for _, body := range d.refusals {
			handlers = append(handlers, answer(200, body))
		}
		for i, handler := range handlers {
			if resp, err := newMock(t, d.name, handler).ask(t); err != nil || resp.Refusal == "" || len(resp.Calls) > 0 {
				t.Errorf("case %d: %+v, %v", i, resp, err)
			}
		}
	})
}

func TestSenselessRepliesAreProviderFaults(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		bodies := append([]string{
			"", "null", "{}", "[]", "<html>\x1b[2J</html>", d.text[:40], `{"error":{"message":"upstream is down"}}`,
			strings.ReplaceAll(d.text, "TEXT", " "), strings.ReplaceAll(d.text, "TEXT", strings.Repeat("a", maxResponse)),
		}, d.malformed...)
		for _, body := range bodies {
			t.Run(body[:min(len(body), 50)], func(t *testing.T) {
				_, err := newMock(t, d.name, answer(200, body)).ask(t)
				if message := wantKind(t, err, KindProvider).Message; len(message) > 2*maxMessage || strings.Contains(message, "\x1b") {
					t.Errorf("unsafe message %q", message)
				}
			})
		}
	})
}

func TestTruncationKeepsThePartialReply(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		resp, err := newMock(t, d.name, answer(200, d.cut)).ask(t)
		if wantKind(t, err, KindBudget).Status != 0 || resp.Text != "TEXT" || resp.Usage.Total() != 10 {
			t.Errorf("got %+v, %#v", resp, err)
		}
	})
}

func TestRejections(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		variable := strings.ToUpper(d.name) + "_API_KEY"
		for _, c := range []struct {
			status int
			body   string
			kind   ErrorKind
			says   string
		}{
			{401, `{"error":{"message":"Incorrect API key"}}`, KindFatal, variable},
			{400, `{"error":{"code":400,"message":"API key not valid.","status":"INVALID_ARGUMENT"}}`, KindFatal, variable},
			{404, `{"error":"model 'm' not found"}`, KindFatal, "--model"},
			{400, `{"error":{"message":"Model Not Exist"}}`, KindFatal, "--model"},
			{429, `{"error":{"code":"insufficient_quota"}}`, KindFatal, "credit"},
			{400, `{"error":{"message":"m does not support tools"}}`, KindFatal, "react-text"},
			{400, `{"error":{"code":"context_length_exceeded"}}`, KindBudget, "400"},
			{400, `{"error":{"code":400,"message":"the request exceeds the available context size"}}`, KindBudget, "context size"},
			{400, `{"object":"error","message":"This model's maximum context length is 2048 tokens"}`, KindBudget, "2048"},
			{400, `{"type":"error","error":{"message":"prompt is too long: 9 tokens > 8 maximum"}}`, KindBudget, "too long"},
			{400, `{"error":{"message":"The input token count (9) exceeds the maximum number of tokens allowed (8)."}}`, KindBudget, "count"},
			{400, `nonsense`, KindProvider, "nonsense"},
			{500, ``, KindProvider, "500"},
		} {
			_, err := newMock(t, d.name, answer(c.status, c.body)).ask(t)
			if e := wantKind(t, err, c.kind); e.Status != c.status || !strings.Contains(e.Message, c.says) || IsFatal(err) != (c.kind == KindFatal) {
				t.Errorf("%s: %#v, want it to say %q", c.body, e, c.says)
			}
		}
	})
}

func TestAnEchoedKeyIsHidden(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		escaped := strings.ReplaceAll(testKey, "/", `\/`)
		handlers := []http.HandlerFunc{
			answer(401, `{"error":{"message":"bad key `+testKey+`"}}`),
			answer(401, `{"key":"`+escaped+`"}`),
			answer(200, "not JSON "+testKey),
			answer(200, strings.ReplaceAll(d.cut, "TEXT", testKey)),
			answer(200, `{"choices":[{"message":{"tool_calls":[{"id":"`+testKey+`","function":{"name":"bash","arguments":"`+testKey+`"}}]}}]}`),
			d.says(escaped),
		}
		// One of these puts the key across the place where a message is clipped.
		for pad := maxMessage - 80; pad < maxMessage; pad += 10 {
			handlers = append(handlers, answer(401, strings.Repeat("x", pad)+testKey))
		}
		for i, handler := range handlers {
			resp, err := newMock(t, d.name, handler).ask(t)
			if all := fmt.Sprintf("%#v %#v", resp, err); strings.Contains(all, "made-up") {
				t.Errorf("case %d shows the key: %s", i, all)
			}
		}
	})
}

func TestAShortKeyDoesNotCorruptReplies(t *testing.T) {
	m := newMock(t, "openai", dialects[0].says("x = 1"), answer(401, "expired key: x"))
	m.config.Getenv = func(string) string { return "x" }
	m.open(t)
	if resp, err := m.ask(t); err != nil || resp.Text != "x = 1" {
		t.Errorf("got %+v, %v", resp, err)
	}
	if _, err := m.ask(t); !strings.Contains(wantKind(t, err, KindFatal).Message, "expired key: [redacted]") {
		t.Error(err)
	}
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		elsewhere := newMock(t, d.name, d.says("hi"))
		m := newMock(t, d.name, answer(307, "", "Location", elsewhere.config.BaseURL+d.path))
		m.config.HTTPClient = &http.Client{}
		m.open(t)
		_, err := m.ask(t)
		if wantKind(t, err, KindFatal).Status != 307 || len(elsewhere.requests()) > 0 {
			t.Errorf("error %v; %d requests went elsewhere", err, len(elsewhere.requests()))
		}
	})
}

func TestAnUntrustedCertificateIsFatal(t *testing.T) {
	server := httptest.NewTLSServer(dialects[0].says("hi"))
	defer server.Close()
	m := newMock(t, "openai", nil)
	m.config.BaseURL = server.URL
	m.open(t)
	if _, err := m.ask(t); !IsFatal(err) || len(m.waits) > 0 {
		t.Errorf("error %v after %d waits", err, len(m.waits))
	}
	m.config.HTTPClient = server.Client()
	m.open(t)
	if _, err := m.ask(t); err != nil {
		t.Errorf("with a client that trusts it: %v", err)
	}
}

func TestTheEnvironmentIsNotUsed(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		elsewhere := newMock(t, d.name, d.says("wrong server"))
		for _, name := range []string{
			"OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN",
			"ANTHROPIC_PROFILE", "GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT", "GOOGLE_GENAI_API_VERSION",
		} {
			t.Setenv(name, "ambient")
		}
		for _, name := range []string{"OPENAI", "ANTHROPIC", "GOOGLE_GEMINI"} {
			t.Setenv(name+"_BASE_URL", elsewhere.config.BaseURL)
			t.Setenv(name+"_CUSTOM_HEADERS", "X-Extra: ambient")
		}
		m := newMock(t, d.name, d.says("hi"))
		m.config.Getenv = nil
		m.open(t)
		if resp, err := m.ask(t); err != nil || resp.Text != "hi" {
			t.Fatalf("got %+v, %v", resp, err)
		}
		if sent := fmt.Sprint(m.requests()); strings.Contains(sent, "ambient") {
			t.Errorf("sent %s", sent)
		}
	})
}

func TestCancellationIsTheContextsError(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		m := newMock(t, d.name, func(_ http.ResponseWriter, r *http.Request) {
			cancel()
			<-r.Context().Done()
		})
		if _, err := m.model.Complete(ctx, hello()); !errors.Is(err, context.Canceled) {
			t.Errorf("error = %v", err)
		}
	})
}

func TestOpenSaysWhatIsWrong(t *testing.T) {
	for _, c := range []struct {
		config Config
		says   string
	}{
		{Config{Name: "gpt"}, "PROVIDER/NAME"},
		{Config{Name: "openai/"}, "PROVIDER/NAME"},
		{Config{Name: "other/m"}, "openai, anthropic, gemini"},
		{Config{Name: "gemini/m"}, "set GEMINI_API_KEY"},
		{Config{Name: "openai/m", BaseURL: "localhost:8080"}, "http://"},
		{Config{Name: "openai/m", BaseURL: "http://me:hidden@models.example"}, "put the key in OPENAI_API_KEY"},
		{Config{Name: "openai/m", Getenv: func(string) string { return "hidden\nkey" }}, "the key alone"},
	} {
		_, err := Resolve(c.config)
		if message := wantKind(t, err, KindFatal).Message; !strings.Contains(message, c.says) || strings.Contains(message, "hidden") {
			t.Errorf("%s: %q, want it to say %q", c.config.Name, message, c.says)
		}
	}
}
