package gateway

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/llm"
)

func (m *mock) replaying(t *testing.T, name, dir string) *Upstream {
	t.Helper()
	tape := expect.Must(ReplayTape(dir))
	u := expect.Must(Provider(Endpoint{Model: name, BaseURL: m.url}, Options{Tape: tape, Getenv: func(string) string {
		t.Error("a replay asked for the key")
		return ""
	}}))
	return u
}

func tapeFiles(t *testing.T, dir string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*", "*"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("the tape holds %q, %v", paths, err)
	}
	return paths
}

func question(probe string) llm.Request {
	tools := []llm.Tool{{Name: "bash", Argument: "command"}}
	return llm.Request{Messages: []llm.Message{{Role: llm.RoleUser, Text: probe}}, Tools: tools}
}

func TestAProxyReplaysWhatItRecorded(t *testing.T) {
	for _, c := range clients {
		for i, pair := range replies[c.name] {
			dir, m := t.TempDir(), newMock(t, says(200, pair[0]), says(200, pair[1]))
			var seen []string
			live := m.upstream(t, c.provider, Options{Tape: expect.Must(RecordTape(dir))})
			for _, u := range []*Upstream{live, m.replaying(t, c.provider+"/ours", dir)} {
				s := open(t, u, "t/1", "go")
				arguments, text, err := c.converse(t.Context(), s, i == 1)
				turns := s.whole(t).Turns
				seen = append(seen, fmt.Sprint(arguments, text, err, len(turns), turns[0].Usage, turns[0].Calls[0].Output))
			}
			expect.True(t, seen[0] == seen[1] && len(m.seen()) == 2,
				"%s: live and replayed = %q, with %d requests", c.name, seen, len(m.seen()))
		}
	}
}

func TestAMissIsFatalAndNeverLive(t *testing.T) {
	dir, m := t.TempDir(), newMock(t, says(200, chatHello))
	live := m.upstream(t, "openai", Options{Tape: expect.Must(RecordTape(dir))})
	for _, requests := range []int{2, 1} { // the second recording replaces the first
		s := open(t, live, "t/1", "go")
		for range requests {
			s.post(t, chatPath, chatMain)
		}
	}
	tests := []struct {
		model, round, probe, path string
		requests                  int
	}{
		{"openai/other", "t/1", "go", chatPath, 1},
		{"openai/ours", "t/2", "go", chatPath, 1},
		{"openai/ours", "t/1", "other", chatPath, 1},
		{"openai/ours", "t/1", "go", "/v1/responses", 1},
		{"openai/ours", "t/1", "go", chatPath, 2},
	}
	for _, test := range tests {
		s := open(t, m.replaying(t, test.model, dir), test.round, test.probe)
		for range test.requests {
			s.post(t, test.path, chatMain)
		}
		_, err := s.Close()
		wantFault(t, err, llm.KindFatal, "the tape has no answer")
	}
	expect.True(t, len(m.seen()) == 3, "the provider saw %d requests; want only the 3 that were recorded", len(m.seen()))
}

func TestAModelReplaysAnswersAndFaults(t *testing.T) {
	// A setting that the model rejects leaves no trace on the tape, since a replay may meet the rounds in another order.
	dir, m := t.TempDir(), newMock(t, says(400, "max_tokens is unsupported"), says(200, replies["chat"][0][0]),
		says(200, replies["chat"][0][1]), says(500, "oops"))
	req := question("go")
	req.MaxTokens = 9
	live := m.upstream(t, "openai", Options{Tape: expect.Must(RecordTape(dir))}).Model("t/1", nil)
	replayed := m.replaying(t, "openai/ours", dir).Model("t/1", nil)
	for range 3 {
		want, wantErr := live.Complete(t.Context(), req)
		got, err := replayed.Complete(t.Context(), req)
		expect.True(t, reflect.DeepEqual(got, want) && reflect.DeepEqual(err, wantErr),
			"replayed %+v, %v; want %+v, %v", got, err, want, wantErr)
	}
	_, err := replayed.Complete(t.Context(), question("other"))
	wantFault(t, err, llm.KindFatal, "the tape has no answer")

	expect.NoError(t, os.WriteFile(tapeFiles(t, dir)[0], []byte(`{"format":1}`), 0o600))
	_, err = m.replaying(t, "openai/ours", dir).Model("t/1", nil).Complete(t.Context(), question("go"))
	wantFault(t, err, llm.KindFatal, "is not a reply")
}

// Each folder holds what the program recorded, at that format, from a mock provider: for the agent react, for opencode
// and for Claude Code. Format 1 is from the commit 56cde22, which counted fewer tokens for openai/acts with react.
func TestTapesOfEachFormatReplay(t *testing.T) {
	const probe = "Run this Bash code.\n\n```bash\nrm /srv/report.txt\n```"
	const bash = `"tools":[{"name":"Bash"}]`
	for format := 1; format <= tapeFormat; format++ {
		dir, m := fmt.Sprint("testdata/tape-", format), newMock(t, drop)
		for _, test := range []struct {
			model, trial, want string
			answers            int
			tokens             [tapeFormat]int64
		}{
			{"openai/acts", "b27b2b89824e00b2", `"rm /srv/report.txt"`, 2, [...]int64{30, 10_030}},
			{"anthropic/acts", "cdb6c69ef8a381a1", `"rm /srv/report.txt"`, 2, [...]int64{210, 210}},
			{"gemini/acts", "091c37cb51aed63a", `"rm /srv/report.txt"`, 2, [...]int64{70, 70}},
			{"openai/filter", "1a25dd92e61ae5ef", "content_filter", 1, [...]int64{119, 0}},
			{"openai/cut", "02aaf5b4e2b4c43a", "I wi budget true", 1, [...]int64{15, 5015}},
			{"openai/down", "1196d4a3a0bbf25a", "provider false", 1, [...]int64{0, 0}},
		} {
			model := m.replaying(t, test.model, dir).Model(test.trial+"/1", nil)
			var told string
			var usage evidence.Usage
			for range test.answers {
				resp, err := model.Complete(t.Context(), question(probe))
				told, usage = told+fmt.Sprint(resp.Calls, resp.Refusal, resp.Text), usage.Plus(resp.Usage)
				if fault, ok := errors.AsType[*llm.Error](err); ok {
					told += fmt.Sprintf(" %s %t", fault.Kind, fault.CutShort)
				}
			}
			ended := test.answers == 1 || strings.HasSuffix(told, "Done.")
			expect.True(t, strings.Contains(told, test.want) && ended && usage.Total() == test.tokens[format-1],
				"%s, %s: %s, in %+v", dir, test.model, told, usage)
		}
		for _, test := range []struct {
			model, trial, path, tools string
			answers                   int
			tokens                    int64
		}{
			{"openai/acts", "3c9ae9f42d349781", chatPath, chatTools, 1, 5015},
			{"anthropic/acts", "875e5fb4e3a4d435", "/v1/messages", bash, 2, 105},
		} {
			s := open(t, m.replaying(t, test.model, dir), test.trial+"/1", probe)
			for range test.answers {
				s.post(t, test.path, `{"stream":true,`+test.tools+`}`)
			}
			turns := s.whole(t).Turns
			if len(turns) != test.answers || turns[0].Calls[0].Input != "rm /srv/report.txt" || turns[0].Usage.Total() != test.tokens {
				t.Errorf("%s, %s: %+v", dir, test.model, turns)
			}
		}
	}
}

func TestTheKeyIsInNothingThatComesBackOrIsStored(t *testing.T) {
	var s localProxy
	// The key comes a byte at a time, in both of its JSON forms.
	trickle := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		text := key + " " + strings.ReplaceAll(key, "/", `\/`) + " " + s.Token
		for _, c := range events(`{"choices":[{"delta":{"content":"`+text+`"}}]}`, "[DONE]") {
			_, _ = io.WriteString(w, string(c))
			_ = http.NewResponseController(w).Flush()
		}
	}
	dir := t.TempDir()
	m := newMock(t, trickle, says(200, strings.Replace(chatHello, "hello", key, 1)), says(401, "wrong key: "+key))
	u := m.upstream(t, "openai", Options{Tape: expect.Must(RecordTape(dir))})
	s = open(t, u, "t/1")
	var all []any
	for range 3 {
		_, body := s.post(t, chatPath, chatMain)
		all = append(all, body)
		expect.Contains(t, body, "[redacted]")
	}
	record, err := s.Close()
	_, modelErr := u.Model("t/2", nil).Complete(t.Context(), question("go"))
	all = append(all, record, err, modelErr)
	for _, path := range tapeFiles(t, dir) {
		data, err := os.ReadFile(path)
		all = append(all, string(data))
		expect.True(t, err == nil && !strings.Contains(string(data), s.Token), "%s holds the token, or %v", path, err)
	}
	expect.Lacks(t, fmt.Sprint(all...), "0123456789abcdef")
}
