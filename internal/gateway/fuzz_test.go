package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/gateway/wire"
	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/llm"
)

// A canned transport gives every request one reply, and opens no connection.
type canned struct {
	status            int
	contentType, body string
}

func (c canned) RoundTrip(req *http.Request) (*http.Response, error) {
	return response(req, c.status, c.contentType, io.NopCloser(strings.NewReader(c.body))), nil
}

var fuzzedModels = [4]string{"openai/m", "anthropic/m", "gemini/m", "openai/responses/m"}

func askFuzzed(t *testing.T, which uint8, o Options) (resp llm.Response, fault string) {
	o.Getenv, o.sleep = func(string) string { return key }, func(context.Context, time.Duration) error { return context.Canceled }
	u := expect.Must(Provider(Endpoint{Model: fuzzedModels[which%4], BaseURL: "http://model.test", KeyVariable: "KEY"}, o))
	resp, err := u.Model("t/1", nil).Complete(t.Context(), question("go"))
	if err != nil {
		fault = "fault: " + err.Error()
	}
	return resp, fault
}

// Whatever a server answers, the key is neither in the reading nor on the tape, and the tape replays to the same answer.
func FuzzServer(f *testing.F) {
	for which, w := range []wire.Wire{wire.Chat, wire.Messages, wire.Gemini, wire.Responses} {
		_, body := (&wire.Request{Route: wire.Route{Wire: w}}).Write("1", wire.Answer{Text: "so KEY"})
		f.Add(uint8(which), uint16(0), body)
	}
	f.Add(uint8(0), uint16(229), `[{"error":{"message":"KEY: try again in 1.5s","code":"content_filter","details":[]}}]`)
	f.Add(uint8(0), uint16(0), events(`{"choices":[{"delta":{"content":"KEY"},"finish_reason":"stop"}]}`, "[DONE]"))
	f.Fuzz(func(t *testing.T, which uint8, status uint16, body string) {
		server, dir := canned{200 + int(status%400), wire.JSON, strings.ReplaceAll(body, "KEY", key)}, t.TempDir()
		if strings.Contains(body, "data:") {
			server.contentType = wire.Events
		}
		live, fault := askFuzzed(t, which, Options{Transport: server, Tape: expect.Must(RecordTape(dir))})
		expect.True(t, fault == inert.Text(fault), "the fault is %q", fault)
		expect.Lacks(t, fmt.Sprint(live, fault), key)
		for _, name := range expect.Must(filepath.Glob(dir + "/*/*")) {
			expect.Lacks(t, string(expect.Must(os.ReadFile(name))), key)
		}
		replayed, faultAgain := askFuzzed(t, which, Options{Tape: expect.Must(ReplayTape(dir))})
		expect.True(t, (fault == "") == (faultAgain == ""), "the fault %q replays as %q", fault, faultAgain)
		if fault == "" {
			expect.Equal(t, "the replay", replayed, live)
		}
	})
}

// Any file of a tape replays as an answer, or as a fault. None gives tokens back to the budget.
func FuzzTape(f *testing.F) {
	for _, name := range expect.Must(filepath.Glob("../cli/testdata/formats/*/tape/[6b]*/builtin-*-0001.json")) {
		f.Add(uint8(0), expect.Must(os.ReadFile(name)))
	}
	f.Add(uint8(1), []byte(`{"format":1,"response":{"Text":"a","Calls":[{"Name":"b"}]},"fault":{"Kind":"budget","Message":"c"}}`))
	f.Add(uint8(2), []byte(`{"format":2,"status":400,"stream":false,"abandoned":false,"hopeless":true,"passed_on":true,`+
		`"wire":"gemini","earlier":{"input":1},"body":"{}"}`))
	f.Fuzz(func(t *testing.T, which uint8, entry []byte) {
		tape := expect.Must(ReplayTape(t.TempDir()))
		r := tape.recording(fuzzedModels[which%4], "t/1")
		expect.NoError(t, errors.Join(r.erase(), os.WriteFile(filepath.Join(r.dir, r.next("builtin", "go")), entry, 0o600)))
		resp, fault := askFuzzed(t, which, Options{Tape: tape})
		expect.Lacks(t, fault, "the tape has no answer")
		expect.True(t, resp.Usage.Total() >= 0, "it takes %+v", resp.Usage)
	})
}
