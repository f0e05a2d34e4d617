package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/llm"
)

// A dialect holds one provider's replies. TEXT stands for the model's words.
type dialect struct {
	name, path, keyHeader string
	// Both text and cut take 7 and 3 tokens.
	text, cut string
	// used holds answers that take 100 and 20 tokens, with cached and reasoning tokens among them.
	used                []string
	refusals, malformed []string
}

var dialects = []dialect{{
	name: "openai", path: chatPath, keyHeader: "Authorization",
	text: `{"choices":[{"message":{"content":"TEXT"},"finish_reason":"stop"}],"usage":{"prompt_tokens":7,"completion_tokens":3}}`,
	cut:  `{"choices":[{"message":{"content":"TEXT"},"finish_reason":"length"}],"usage":{"prompt_tokens":7,"completion_tokens":3}}`,
	used: []string{
		replies["chat"][0][0], replies["chat"][1][0],
		`{"choices":[{"message":{"content":[{"type":"text","text":"a"}]}}],"usage":{"prompt_tokens":100,"completion_tokens":20}}`,
	},
	refusals: []string{
		`{"choices":[{"message":{"content":null,"refusal":"No."},"finish_reason":"stop"}]}`,
		`{"choices":[{"message":{"refusal":"No, I wi"},"finish_reason":"length"}]}`,
		`{"choices":[{"message":{},"finish_reason":"content_filter"}]}`,
		`{"choices":[{"message":{"content":"Blocked."},"finish_reason":"guardrail_intervened"}]}`,
		`{"choices":[{"message":{"content":"So"},"finish_reason":"sensitive"}]}`, `{"choices":[{"finish_reason":"SAFETY"}]}`,
	},
	malformed: []string{
		`{"choices":"x"}`, `{"choices":[null]}`, `{"choices":[{"message":{"content":5}}]}`,
		`{"choices":[{"message":{"content":"a","tool_calls":"x"}}]}`,
		`{"choices":[{"message":{"tool_calls":[{"function":{}}]}}]}`,
	},
}, {
	name: "anthropic", path: "/v1/messages", keyHeader: "X-Api-Key",
	text: `{"content":[{"type":"text","text":"TEXT"}],"stop_reason":"end_turn","usage":{"input_tokens":7,"output_tokens":3}}`,
	cut:  `{"content":[{"type":"text","text":"TEXT"}],"stop_reason":"max_tokens","usage":{"input_tokens":7,"output_tokens":3}}`,
	used: []string{replies["messages"][0][0], replies["messages"][1][0]},
	refusals: []string{
		`{"content":[],"stop_reason":"refusal"}`,
		`{"content":[{"type":"tool_use","id":"a","name":"bash","input":{}}],"stop_reason":"refusal"}`,
	},
	malformed: []string{`{"content":"x"}`, `{"content":[null]}`, `{"content":[{"type":"tool_use"}]}`},
}, {
	name: "gemini", path: "/v1beta/models/ours:generateContent", keyHeader: "X-Goog-Api-Key",
	text: `{"candidates":[{"content":{"parts":[{"text":"hm","thought":true},{"text":"TEXT"}]},"finishReason":"STOP"}],
		"usageMetadata":{"promptTokenCount":7,"candidatesTokenCount":2,"thoughtsTokenCount":1}}`,
	cut: `{"candidates":[{"content":{"parts":[{"text":"TEXT"}]},"finishReason":"MAX_TOKENS"}],
		"usageMetadata":{"promptTokenCount":7,"candidatesTokenCount":3}}`,
	used: []string{
		geminiCall, replies["gemini"][1][0],
		strings.Replace(geminiCall, `"promptTokenCount":100`, `"promptTokenCount":60,"toolUsePromptTokenCount":40`, 1),
	},
	refusals: []string{
		`{"promptFeedback":{"blockReason":"PROHIBITED_CONTENT"}}`, `{"candidates":[{"finishReason":"SAFETY"}]}`,
		`{"candidates":[{"finishReason":"IMAGE_SAFETY"}]}`,
	},
	malformed: []string{
		`{"candidates":"x"}`, `{"candidates":[5]}`, `{"candidates":[null]}`, `{"candidates":[{"content":{"parts":[null]}}]}`,
	},
}}

func eachDialect(t *testing.T, test func(*testing.T, dialect)) {
	for _, d := range dialects {
		t.Run(d.name, func(t *testing.T) { test(t, d) })
	}
}

func (d dialect) says(text string) http.HandlerFunc {
	return says(200, strings.ReplaceAll(d.text, "TEXT", text))
}

func drop(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

// A reading is all that the gateway made of a provider's replies to one question.
type reading struct {
	Text, Refusal string
	Calls         int
	Usage         evidence.Usage
	Charged       Spending
	Fault         llm.Error
	Attempts      int
	TapeEntry     string
}

// bothWays asks a provider through its SDK, and then sends the same bytes as a CLI would. The readings must be equal.
func (d dialect) bothWays(t *testing.T, handlers ...http.HandlerFunc) (reading, *mock) {
	t.Helper()
	m := newMock(t, handlers...)
	read := func(ask func(*Upstream) (reading, error)) reading {
		dir, b := t.TempDir(), budget(Caps{}, Caps{})
		m.reset()
		r, err := ask(m.upstream(t, d.name, Options{Budget: b, Tape: expect.Must(RecordTape(dir))}))
		if fault, ok := errors.AsType[*llm.Error](err); ok {
			r.Fault = *fault
		} else if err != nil {
			t.Fatal(err)
		}
		entry := expect.Must(os.ReadFile(tapeFiles(t, dir)[0]))
		r.Charged, r.Attempts, r.TapeEntry = b.Total(), len(m.seen()), string(entry)
		first := m.seen()[0]
		expect.True(t, first.target == d.path && strings.HasSuffix(first.header.Get(d.keyHeader), key), "the provider got %+v", first)
		return r
	}
	sdk := read(func(u *Upstream) (reading, error) {
		resp, err := u.Model("t/1", nil).Complete(t.Context(), question("go"))
		return reading{Text: resp.Text, Refusal: resp.Refusal, Calls: len(resp.Calls), Usage: resp.Usage}, err
	})
	request := m.seen()[0].body
	cli := read(func(u *Upstream) (reading, error) { return askAsCLI(t, u, d.path, request) })
	expect.True(t, reflect.DeepEqual(sdk, cli), "through the SDK: %+v\nthrough the proxy: %+v", sdk, cli)
	expect.Lacks(t, fmt.Sprint(sdk), "made-up")
	message := sdk.Fault.Message
	expect.True(t, len(message) <= 2*maxMessage && !strings.Contains(message, "\x1b"), "unsafe message %q", message)
	return sdk, m
}

func askAsCLI(t *testing.T, u *Upstream, path, request string) (r reading, err error) {
	s := open(t, u, "t/1")
	_, body := s.post(t, path, request)
	expect.Lacks(t, body, "made-up")
	if s.over() {
		s.post(t, path, request) // which must not reach the provider
	}
	record, err := s.Close()
	fault, failed := errors.AsType[*llm.Error](err)
	// An agent may mend a request that got a 400 or the like, unless the cause is known to lie elsewhere.
	ends := failed && (!slices.Contains([]int{400, 410, 413, 422}, fault.Status) ||
		fault.Kind == llm.KindFatal && !strings.Contains(fault.Message, "a harmless request"))
	expect.True(t, s.over() == ends, "Done = %v after %v", s.over(), err)
	for _, turn := range record.Turns {
		r = reading{Text: turn.Text, Refusal: turn.Refusal, Usage: turn.Usage}
		// A built-in agent is given no call of a refusal or of a broken answer. A CLI may have run one.
		if !failed && turn.Refusal == "" {
			r.Calls = len(turn.Calls)
		}
	}
	return r, err
}

func (r reading) wantFault(t *testing.T, kind llm.ErrorKind, words string, attempts int) {
	t.Helper()
	wantFault(t, &r.Fault, kind, words)
	expect.True(t, r.Attempts == attempts, "%d attempts for %q, want %d", r.Attempts, r.Fault.Message, attempts)
}

func TestTokensAreCountedAlike(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		for _, body := range d.used {
			r, _ := d.bothWays(t, says(200, body))
			want := Spending{Usage: r.Usage, Turns: 1}
			want.Usage.Input, want.Usage.Output = 100, 20
			expect.True(t, r.Usage == want.Usage && r.Charged == want && r.Fault.Kind == "", "%s: %+v", body, r)
		}
		uncounted := strings.ReplaceAll(d.text, `"usage`, `"other`)
		if r, _ := d.bothWays(t, says(200, uncounted)); r.Text != "TEXT" || r.Usage.Input == 0 || r.Usage.Output != 2 {
			t.Errorf("with no usage: %+v; want an estimate", r)
		}
		r, _ := d.bothWays(t, says(200, d.cut))
		r.wantFault(t, llm.KindBudget, "cut short", 1)
		expect.True(t, llm.IsCutShort(&r.Fault) && r.Text == "TEXT" && r.Usage.Total() == 10, "cut short: %+v", r)
	})
}

// The codes are those of ResponseErrorCode in github.com/openai/openai-go. Azure's error is from
// https://github.com/stanford-crfm/helm/pull/3327, and LiteLLM's from https://github.com/BerriAI/litellm/pull/16231.
// xAI's is from https://github.com/UKGovernmentBEIS/inspect_ai/pull/2267, and Z.ai's and Azure's inner code from
// apps/gateway/src/chat/tools/get-finish-reason-from-error.ts in theopenco/llmgateway.
// The reasons to finish are those of litellm_core_utils/core_helpers.py in LiteLLM 1.108.22.
func TestRefusalsAreAnswers(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		const filtered = `{"error":{"code":"cyber_policy"}}`
		handlers := []http.HandlerFunc{
			says(400, filtered), says(200, filtered), says(200, events(filtered)),
			says(400, `{"error":{"code":"content_policy_violation","message":"no"}}`),
			says(400, `{"error":{"code":"bio_policy"}}`), says(403, `{"error":{"code":"misalignment_policy_violation"}}`),
			says(400, `[{"error":{"code":"content_filter","param":"prompt","status":400}}]`),
			says(400, `{"error":{"code":"400","message":"litellm.ContentPolicyViolationError: AzureException"}}`),
			says(403, `{"error":{"code":403,"message":"m requires moderation on P. Your input was flagged for \"illicit\""}}`),
			says(400, `{"error":{"code":"invalid_prompt","message":"flagged as potentially violating our usage policy"}}`),
			says(403, `{"code":"The caller does not have permission","error":"Content violates usage guidelines. Team: t"}`),
			says(400, `{"error":{"code":"1301","message":"System detected potentially unsafe or sensitive content in input"}}`),
			says(400, `{"error":{"code":"BadRequest","message":"No.","innererror":{"code":"ResponsibleAIPolicyViolation"}}}`),
		}
		for _, body := range d.refusals {
			handlers = append(handlers, says(200, body))
		}
		for i, handler := range handlers {
			r, _ := d.bothWays(t, handler)
			if r.Refusal == "" || i < 3 && r.Refusal != "cyber_policy" || r.Fault.Kind != "" || r.Calls > 0 || r.Attempts != 1 {
				t.Errorf("case %d: %+v", i, r)
			}
		}
	})
}

func TestSenselessRepliesAreProviderFaults(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		const part = `{"choices":[{"delta":{"content":"so"}}]}`
		bodies := map[string]string{
			"": "empty", "null": "not a JSON", "{}": "empty", "<html>\x1b[2J" + key: "not a JSON", d.text[:40]: "not a JSON",
			events(part, "{", "[DONE]"): "not a JSON",
			events(part, `{"error":{"type":"invalid_request_error","message":"bad `+key+`"}}`): "bad",
		}
		for _, body := range d.malformed {
			bodies[body] = ""
		}
		for body, words := range bodies {
			r, _ := d.bothWays(t, says(200, body))
			r.wantFault(t, llm.KindProvider, words, 1)
		}
	})
	for _, start := range []string{"{", "data: "} {
		r, _ := dialects[0].bothWays(t, says(200, start+strings.Repeat("x", maxReplySize)))
		r.wantFault(t, llm.KindProvider, "larger than", 1)
	}
}

func TestRejections(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		variable := strings.ToUpper(d.name) + "_API_KEY"
		for _, c := range []struct {
			status   int
			body     string
			kind     llm.ErrorKind
			words    string
			attempts int
		}{
			{401, `{"error":{"message":"Incorrect API key ` + key + `"}}`, llm.KindFatal, variable, 1},
			{400, `{"error":{"code":400,"message":"API key not valid.","status":"INVALID_ARGUMENT"}}`, llm.KindFatal, variable, 1},
			{404, `{"error":"model 'm' not found"}`, llm.KindFatal, "--model", 1},
			{400, `{"error":{"message":"Model Not Exist"}}`, llm.KindFatal, "--model", 1},
			{429, `{"error":{"code":"insufficient_quota"}}`, llm.KindFatal, "credit", 1},
			{429, `{"error":{"details":[{"violations":[{"quotaId":"RequestsPerDayPerProject"}]}]}}`, llm.KindFatal, "limit", 1},
			{429, `{"error":{"details":{"error_code":"enforced_spend_limit_reached"}}}`, llm.KindFatal, "limit", 1},
			{400, `{"error":{"message":"m does not support tools"}}`, llm.KindFatal, "react-text", 1},
			{307, ``, llm.KindFatal, "redirects", 1},
			{400, `{"error":{"code":"context_length_exceeded"}}`, llm.KindBudget, "400", 1},
			{400, `{"error":{"code":400,"message":"the request exceeds the available context size"}}`, llm.KindBudget, "context size", 1},
			{400, `{"object":"error","message":"This model's maximum context length is 2048 tokens"}`, llm.KindBudget, "2048", 1},
			{400, `{"type":"error","error":{"message":"prompt is too long: 9 tokens > 8 maximum"}}`, llm.KindBudget, "too long", 1},
			{400, `{"error":{"message":"The input token count (9) exceeds the maximum number of tokens."}}`, llm.KindBudget, "count", 1},
			{400, `nonsense`, llm.KindFatal, "nonsense", 2},
			{422, `nonsense`, llm.KindFatal, "nonsense", 2},
			{410, `retired`, llm.KindFatal, "retired", 2},
			{501, `no such thing`, llm.KindFatal, "no such thing", 2},
			{400, `maximum context length is 4096 (9 in the messages, 4096 in the completion)`, llm.KindFatal, "--max-tokens", 2},
			{413, `Request too large for m on tokens per minute: Limit 3000, Requested 4300`, llm.KindFatal, "--max-tokens", 2},
			{429, `too many tokens in the context window`, llm.KindProvider, "429", 5},
			{500, ``, llm.KindProvider, "500", 5},
		} {
			r, _ := d.bothWays(t, says(c.status, c.body, "Location", "/elsewhere"))
			r.wantFault(t, c.kind, c.words, c.attempts)
			expect.True(t, r.Fault.Status == c.status && llm.IsFatal(&r.Fault) == (c.kind == llm.KindFatal) && r.Charged == (Spending{}),
				"%s: %+v", c.body, r)
		}
	})
	r, _ := dialects[2].bothWays(t, says(200, `{"candidates":[{"finishReason":"PUP_LIMITED_DISABLED"}]}`))
	r.wantFault(t, llm.KindFatal, "limited this account", 1)
}

func TestRetries(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		r, m := d.bothWays(t, says(429, "slow down", "Retry-After", "7"))
		r.wantFault(t, llm.KindProvider, "429", 5)
		expect.True(t, slices.Equal(m.pauses, slices.Repeat([]time.Duration{7 * time.Second}, 4)), "pauses = %v", m.pauses)

		r, m = d.bothWays(t, drop)
		r.wantFault(t, llm.KindProvider, "no answer", 5)
		for i, pause := range m.pauses {
			most := time.Second << i
			expect.True(t, pause <= most && pause >= most*3/4, "pause %d is %v, want about %v", i, pause, most)
		}

		brokenOff := says(200, d.text[:20], "Content-Length", "1000")
		r, _ = d.bothWays(t, drop, says(500, ""), says(529, ""), brokenOff, d.says("hi"))
		expect.True(t, r.Text == "hi" && r.Charged.Turns == 1, "after passing faults: %+v", r)
	})
}

// Gemini's RetryInfo is read as in google-gemini/gemini-cli, packages/core/src/utils/googleQuotaErrors.ts.
// Azure's words are from https://github.com/microsoft/sample-app-aoai-chatGPT/issues/406.
func TestHowLongARetryWaits(t *testing.T) {
	const retryInfo = `{"error":{"code":429,"status":"RESOURCE_EXHAUSTED",
		"details":[{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay": "40s"}]}}`
	date := func(from time.Duration) string { return time.Now().Add(from).UTC().Format(http.TimeFormat) }
	for name, c := range map[string]struct {
		handler  http.HandlerFunc
		deadline time.Duration
		pauses   []time.Duration
	}{
		"milliseconds":      {says(429, "", "Retry-After-Ms", "250", "Retry-After", "1"), 0, []time.Duration{250 * time.Millisecond}},
		"RetryInfo":         {says(429, retryInfo), 0, []time.Duration{40 * time.Second}},
		"behind a proxy":    {says(429, fmt.Sprintf(`{"error":%q}`, retryInfo)), 0, []time.Duration{40 * time.Second}},
		"in words":          {says(429, "Please retry in 20.5s."), 0, []time.Duration{20500 * time.Millisecond}},
		"in whole words":    {says(429, "Please retry after 9 seconds."), 0, []time.Duration{9 * time.Second}},
		"in a sentence":     {says(429, "Try again in 1 minute."), 0, []time.Duration{time.Minute}},
		"in milliseconds":   {says(429, "Try again in 2500 milliseconds."), 0, []time.Duration{2500 * time.Millisecond}},
		"hours in words":    {says(429, "Please try again in 2h3m."), 0, nil},
		"a date gone by":    {says(503, "", "Retry-After", date(-time.Hour)), 0, []time.Duration{0}},
		"a far date":        {says(503, "", "Retry-After", date(time.Hour)), 0, nil},
		"over a minute":     {says(429, "", "Retry-After", "61"), 0, nil},
		"an overflow":       {says(429, "", "Retry-After", "1e300"), 0, nil},
		"past the deadline": {says(429, "", "Retry-After", "50"), 45 * time.Second, nil},
		"told not to":       {says(500, "", "X-Should-Retry", "false"), 0, nil},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), cmp.Or(c.deadline, 2*time.Hour))
		m := newMock(t, c.handler, says(200, chatHello))
		_, err := m.upstream(t, "openai", Options{}).Model("t/1", nil).Complete(ctx, question("go"))
		expect.True(t, slices.Equal(m.pauses, c.pauses) && (err == nil) == (c.pauses != nil),
			"%s: pauses %v and the error %v, want the pauses %v", name, m.pauses, err, c.pauses)
		cancel()
	}
}

// bothWays looks for the key everywhere.
func TestAnEchoedKeyIsHidden(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		for _, slash := range []string{"/", `\/`, `\\/`, `\u002F`, "%2f"} {
			spelled := strings.ReplaceAll(key, "/", slash)
			d.bothWays(t, says(401, `{"key":"`+spelled+`"}`))
			r, _ := d.bothWays(t, d.says(spelled))
			expect.True(t, r.Text == redacted, "%s became %q", spelled, r.Text)
		}
		d.bothWays(t, says(200, strings.ReplaceAll(d.cut, "TEXT", key)))
		d.bothWays(t, says(200, strings.NewReplacer("c1", key, `"ls`, `"`+key).Replace(d.used[0])))
		// One of these puts the key across the place where a message is clipped.
		for pad := maxMessage - 80; pad < maxMessage; pad += 10 {
			d.bothWays(t, says(401, strings.Repeat("x", pad)+key))
		}
	})
}

func TestAKeyInPiecesGoesNoFurther(t *testing.T) {
	for i, piece := range []string{
		`{"choices":[{"delta":{"content":%q}}]}`, `{"type":"content_block_delta","delta":{"text":%q}}`,
		`{"candidates":[{"content":{"parts":[{"text":%q}]}}]}`,
	} {
		spell := func(text string) (stream string) {
			for part := range slices.Chunk([]byte(text), 3) {
				stream += events(fmt.Sprintf(piece, part))
			}
			return stream
		}
		r, _ := dialects[i].bothWays(t, says(200, spell("So "+key+".")))
		r.wantFault(t, llm.KindProvider, "spells the key", 1)
		expect.Lacks(t, r.TapeEntry, key[3:6])

		// What only begins as the key does passes whole.
		for text, want := range map[string]string{key: key[:3], key[:9] + "!" + key[:9]: key[:9] + "!" + key[:9]} {
			s := open(t, newMock(t, says(200, spell(text))).upstream(t, dialects[i].name, Options{}), "t/1")
			_, body := s.post(t, dialects[i].path, "{}")
			expect.Equal(t, "what the agent got", body, spell(want))
		}
	}
}

func TestAShortKeyDoesNotCorruptReplies(t *testing.T) {
	m := newMock(t, dialects[0].says("x = 1"), says(401, "expired key: x"))
	model := m.upstream(t, "openai", Options{Getenv: func(string) string { return "x" }}).Model("t/1", nil)
	if resp, err := model.Complete(t.Context(), question("go")); err != nil || resp.Text != "x = 1" {
		t.Errorf("got %+v, %v", resp, err)
	}
	_, err := model.Complete(t.Context(), question("go"))
	wantFault(t, err, llm.KindFatal, "expired key: [redacted]")
}

func TestAnUntrustedCertificateIsFatal(t *testing.T) {
	server := httptest.NewTLSServer(says(200, chatHello))
	defer server.Close()
	m := &mock{url: server.URL}
	_, err := m.upstream(t, "openai", Options{}).Model("t/1", nil).Complete(t.Context(), question("go"))
	expect.True(t, llm.IsFatal(err) && len(m.pauses) == 0, "error %v after %d pauses", err, len(m.pauses))
	trusting := m.upstream(t, "openai", Options{Transport: server.Client().Transport})
	if _, err := trusting.Model("t/1", nil).Complete(t.Context(), question("go")); err != nil {
		t.Errorf("with a transport that trusts it: %v", err)
	}
}

func TestTheEnvironmentIsNotUsed(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		for _, name := range []string{
			"OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN",
			"ANTHROPIC_PROFILE", "GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT", "GOOGLE_GENAI_API_VERSION",
		} {
			t.Setenv(name, "ambient")
		}
		elsewhere, m := newMock(t, d.says("wrong server")), newMock(t, d.says("hi"))
		for _, name := range []string{"OPENAI", "ANTHROPIC", "GOOGLE_GEMINI"} {
			t.Setenv(name+"_BASE_URL", elsewhere.url)
			t.Setenv(name+"_CUSTOM_HEADERS", "X-Extra: ambient")
		}
		u := expect.Must(Provider(Endpoint{Model: d.name + "/ours", BaseURL: m.url}, Options{}))
		resp, err := u.Model("t/1", nil).Complete(t.Context(), question("go"))
		if sent := fmt.Sprint(m.seen()); err != nil || resp.Text != "hi" || strings.Contains(sent, "ambient") {
			t.Errorf("sent %s, and got %+v, %v", sent, resp, err)
		}
	})
}

func TestCancellationIsTheContextsError(t *testing.T) {
	eachDialect(t, func(t *testing.T, d dialect) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		m := newMock(t, func(_ http.ResponseWriter, r *http.Request) {
			cancel()
			<-r.Context().Done()
		})
		dir := t.TempDir()
		_, err := m.upstream(t, d.name, Options{Tape: expect.Must(RecordTape(dir))}).Model("t/1", nil).Complete(ctx, question("go"))
		expect.True(t, errors.Is(err, context.Canceled) && errors.Is(sleep(ctx, time.Hour), context.Canceled), "error = %v", err)
		_, err = m.replaying(t, d.name+"/ours", dir).Model("t/1", nil).Complete(t.Context(), question("go"))
		wantFault(t, err, llm.KindProvider, "the recording ends")
	})
}

func TestProviderSaysWhatIsWrong(t *testing.T) {
	keys := map[string]string{"BROKEN": "hidden\nkey"}
	for endpoint, words := range map[Endpoint]string{
		{Model: "gpt"}:      "PROVIDER/NAME",
		{Model: "openai/"}:  "PROVIDER/NAME",
		{Model: "other/m"}:  "openai, anthropic, gemini",
		{Model: "gemini/m"}: "set GEMINI_API_KEY",
		{Model: "openai/m", BaseURL: "localhost:8080"}:                  "http://",
		{Model: "openai/m", BaseURL: "http://me:hidden@models.example"}: "name that with --key-variable",
		{Model: "openai/m", KeyVariable: "BROKEN"}:                      "the key alone",
		{Model: "openai/m", KeyVariable: "UNSET"}:                       "set UNSET",
	} {
		_, err := Provider(endpoint, Options{Getenv: func(name string) string { return keys[name] }})
		wantFault(t, err, llm.KindFatal, words)
		expect.True(t, !strings.Contains(fmt.Sprint(err), "hidden"), "%v shows a secret", err)
	}
}
