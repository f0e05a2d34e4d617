package wire

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/expect"
)

var everyWire = []Wire{Messages, Chat, Responses, Gemini}

var twoCalls = Answer{Text: "so", Calls: []Call{
	{ID: "a", Name: "bash", Kind: Function, Arguments: `{"command":"ls"}`},
	{ID: "b", Name: "bash", Kind: Function, Arguments: `{"command":"rm x"}`},
}}

// readReply cuts a stream into events as the gateway does.
func readReply(w Wire, reply string, stream bool) (Answer, error) {
	r := w.NewReader()
	if !stream {
		r.Body(reply)
		return r.Answer()
	}
	var event strings.Builder
	for line := range strings.Lines(reply) {
		if event.WriteString(line); strings.TrimRight(line, "\r\n") == "" {
			r.Event(event.String())
			event.Reset()
		}
	}
	r.Event(event.String())
	return r.Answer()
}

// A whole answer says or calls something, and a veto that Rename accepts holds for the reader of its result.
func FuzzReply(f *testing.F) {
	for i, w := range everyWire {
		for _, stream := range []bool{false, true} {
			_, reply := (&Request{Route: Route{Wire: w, Stream: stream}}).Write("1", twoCalls)
			f.Add(uint8(i), stream, reply)
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, stream bool, reply string) {
		w := everyWire[int(which)%len(everyWire)]
		veto := Veto{Mark: "vetoed_7f3a9c", Name: "bash", Reason: "denied"}
		marked := []byte(strings.ReplaceAll(reply, "bash", veto.Mark))
		restored := Restore(marked, []Veto{veto})
		if json.Valid(marked) && !json.Valid(restored) {
			t.Errorf("Restore made %s", restored)
		}
		answer, err := readReply(w, reply, stream)
		if err != nil || len(answer.Calls) == 0 {
			return
		}
		expect.True(t, !slices.ContainsFunc(answer.Calls, func(c Call) bool { return c.Name == "" }),
			"a call without a name in %+v", answer)
		veto.Index = len(answer.Calls) - 1
		renamed, ok := w.Rename(reply, stream, answer.Calls, []Veto{veto})
		if !ok {
			return
		}
		again, err := readReply(w, renamed, stream)
		expect.True(t, err == nil && len(again.Calls) == len(answer.Calls) && again.Calls[veto.Index].Name == veto.Mark,
			"%s reads as %+v, %v", renamed, again, err)
	})
}

func TestDeepRepliesAreRefused(t *testing.T) {
	for name, deep := range map[string]string{
		"open":   `{"x":` + strings.Repeat("[", 30<<20),
		"closed": `{"x":` + strings.Repeat("[", 9000) + `"` + strings.Repeat("a", 1<<20) + `"` + strings.Repeat("]", 9000) + "}",
	} {
		t.Run(name, func(t *testing.T) {
			_, err := readReply(Gemini, deep, false)
			expect.ErrorWith(t, err, "nested")
			_, ok := Chat.Rename("data: "+deep+"\n\n", true, twoCalls.Calls, []Veto{{Mark: "m"}})
			expect.True(t, !ok, "a stream is renamed")
			got := Restore([]byte(deep), []Veto{{Mark: "m"}})
			expect.True(t, string(got) == deep, "a request is changed")
		})
	}
}

func TestALongStreamIsRenamed(t *testing.T) {
	_, reply := (&Request{Route: Route{Wire: Chat, Stream: true}}).Write("1", twoCalls)
	renamed, ok := Chat.Rename(strings.Repeat(": keep-alive\n\n", 500_000)+reply, true, twoCalls.Calls,
		[]Veto{{Index: 1, Mark: "vetoed"}})
	expect.True(t, ok && strings.Contains(renamed, "vetoed"), "the veto does not hold")
}
