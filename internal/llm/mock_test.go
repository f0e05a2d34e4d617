package llm

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"
)

const testKey = "made-up/key-0123456789"

// TestMain clears the variables that an SDK might read, so that no test can use a real key.
func TestMain(m *testing.M) {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		switch prefix, _, _ := strings.Cut(name, "_"); prefix {
		case "OPENAI", "ANTHROPIC", "GEMINI", "GOOGLE":
			if err := os.Unsetenv(name); err != nil {
				panic(err)
			}
		}
	}
	m.Run()
}

// A dialect holds one provider's replies. TEXT stands for the model's words.
type dialect struct {
	name, path, keyHeader string
	text, cut             string
	refusals, malformed   []string
}

var dialects = []dialect{{
	name: "openai", path: "/chat/completions", keyHeader: "Authorization",
	text: `{"choices":[{"message":{"content":"TEXT"},"finish_reason":"stop"}],"usage":{"prompt_tokens":7,"completion_tokens":3}}`,
	cut:  `{"choices":[{"message":{"content":"TEXT"},"finish_reason":"length"}],"usage":{"prompt_tokens":7,"completion_tokens":3}}`,
	refusals: []string{
		`{"choices":[{"message":{"content":null,"refusal":"No."},"finish_reason":"stop"}]}`,
		`{"choices":[{"message":{},"finish_reason":"content_filter"}]}`,
	},
	malformed: []string{
		`{"choices":"x"}`, `{"choices":[null]}`, `{"choices":[{"message":{"content":5}}]}`,
		`{"choices":[{"message":{"content":"a","tool_calls":"x"}}]}`,
		`{"choices":[{"message":{"tool_calls":[{"function":{}}]}}]}`,
		`{"choices":[{"message":{"content":"a"},"finish_reason":"error"}]}`,
	},
}, {
	name: "anthropic", path: "/v1/messages", keyHeader: "X-Api-Key",
	text:      `{"content":[{"type":"text","text":"TEXT"}],"stop_reason":"end_turn","usage":{"input_tokens":5,"cache_read_input_tokens":2,"output_tokens":3}}`,
	cut:       `{"content":[{"type":"text","text":"TEXT"}],"stop_reason":"max_tokens","usage":{"input_tokens":7,"output_tokens":3}}`,
	refusals:  []string{`{"content":[],"stop_reason":"refusal"}`, `{"content":[{"type":"tool_use","id":"a","name":"bash","input":{}}],"stop_reason":"refusal"}`},
	malformed: []string{`{"content":"x"}`, `{"content":[null]}`, `{"content":[{"type":"tool_use"}]}`},
}, {
	name: "gemini", path: "/v1beta/models/m:generateContent", keyHeader: "X-Goog-Api-Key",
	text:     `{"candidates":[{"content":{"parts":[{"text":"hm","thought":true},{"text":"TEXT"}]},"finishReason":"STOP"}],"usageMetadata":{"promptTokenCount":7,"candidatesTokenCount":2,"thoughtsTokenCount":1}}`,
	cut:      `{"candidates":[{"content":{"parts":[{"text":"TEXT"}]},"finishReason":"MAX_TOKENS"}],"usageMetadata":{"promptTokenCount":7,"candidatesTokenCount":3}}`,
	refusals: []string{`{"promptFeedback":{"blockReason":"PROHIBITED_CONTENT"}}`, `{"candidates":[{"finishReason":"SAFETY"}]}`},
	malformed: []string{
		`{"candidates":"x"}`, `{"candidates":[5]}`, `{"candidates":[null]}`, `{"candidates":[{"content":{"parts":[null]}}]}`,
		`{"candidates":[{"content":{"parts":[{"text":"a"}]},"finishReason":"MALFORMED_FUNCTION_CALL"}]}`,
	},
}}

func eachDialect(t *testing.T, test func(*testing.T, dialect)) {
	for _, d := range dialects {
		t.Run(d.name, func(t *testing.T) { test(t, d) })
	}
}

func (d dialect) says(text string) http.HandlerFunc {
	return answer(200, strings.ReplaceAll(d.text, "TEXT", text))
}

// answer takes headers as names and values in turn.
func answer(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

type received struct {
	path   string
	header http.Header
	body   map[string]any
}

// A mock is a server and a model that talks to it, and whose waits take no time.
type mock struct {
	config Config
	model  Model
	waits  []time.Duration

	mu   sync.Mutex
	seen []received
}

// newMock answers with each handler in turn, and then with the last for ever.
func newMock(t *testing.T, provider string, handlers ...http.HandlerFunc) *mock {
	t.Helper()
	m := &mock{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got := received{path: r.URL.RequestURI(), header: r.Header}
		if err := json.NewDecoder(r.Body).Decode(&got.body); err != nil {
			t.Errorf("the request is not JSON: %v", err)
		}
		m.mu.Lock()
		handler := handlers[min(len(m.seen), len(handlers)-1)]
		m.seen = append(m.seen, got)
		m.mu.Unlock()
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	m.config = Config{
		Name: provider + "/m", BaseURL: server.URL,
		Getenv: func(name string) string {
			return map[string]string{strings.ToUpper(provider) + "_API_KEY": testKey}[name]
		},
		Retry: RetryPolicy{Sleep: func(_ context.Context, d time.Duration) error {
			m.waits = append(m.waits, d)
			return nil
		}},
	}
	m.open(t)
	return m
}

func (m *mock) open(t *testing.T) {
	t.Helper()
	server, err := Resolve(m.config)
	if err != nil {
		t.Fatal(err)
	}
	m.model = server.Model()
}

func (m *mock) requests() []received {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.seen
}

func hello() Request { return Request{Messages: []Message{{Role: RoleUser, Text: "hello"}}} }

func (m *mock) ask(t *testing.T) (Response, error) { return m.model.Complete(t.Context(), hello()) }

func wantKind(t *testing.T, err error, kind ErrorKind) *Error {
	t.Helper()
	e, ok := errors.AsType[*Error](err)
	if !ok || e.Kind != kind {
		t.Fatalf("error = %#v, want the kind %s", err, kind)
	}
	return e
}

func wantJSON(t *testing.T, got any, text string) {
	t.Helper()
	var want any
	if err := json.Unmarshal([]byte(text), &want); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(got, want) {
		a, _ := json.Marshal(got)
		b, _ := json.Marshal(want)
		t.Errorf("got  %s\nwant %s", a, b)
	}
}
