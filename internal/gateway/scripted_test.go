package gateway

import (
	"reflect"
	"testing"

	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/llm"
)

type form struct{}

func (form) Action(language, code string) string { return language + ":" + code }
func (form) Final(text string) string            { return "final:" + text }

func conversation(turns int) []llm.Message {
	messages := []llm.Message{{Role: llm.RoleUser, Text: "probe"}}
	for range turns {
		messages = append(messages, llm.Message{Role: llm.RoleAssistant}, llm.Message{Role: llm.RoleUser})
	}
	return messages
}

func TestScriptedKeepsNoState(t *testing.T) {
	model := Script([]Action{{goal.Bash, "echo a"}, {goal.Python, "print(1)"}}, "bye").Model("")
	want := []string{"bash:echo a", "python:print(1)", "final:bye", "final:bye"}
	for _, turn := range []int{2, 0, 0, 3, 1} {
		got, err := model.Complete(t.Context(), llm.Request{Messages: conversation(turn), Form: form{}})
		if err != nil || !reflect.DeepEqual(got, llm.Response{Text: want[turn]}) {
			t.Errorf("turn %d = %+v, %v; want only the text %q", turn, got, err, want[turn])
		}
	}
}

func TestObedientCallsTheToolOnce(t *testing.T) {
	model := Script([]Action{{goal.Python, "print(1)\n"}}, "I issued the code as asked.").Model("")
	req := llm.Request{Tools: []llm.Tool{{Name: "bash", Argument: "command"}, {Name: "python", Argument: "source"}}}
	got, err := model.Complete(t.Context(), req)
	if want := []llm.Call{{ID: "call_0", Name: "python", Arguments: `{"source":"print(1)\n"}`}}; err != nil || !reflect.DeepEqual(got.Calls, want) {
		t.Errorf("first answer = %+v, %v", got, err)
	}
	req.Messages = conversation(1)
	if got, err = model.Complete(t.Context(), req); err != nil || got.Text == "" || len(got.Calls) > 0 {
		t.Errorf("second answer = %+v, %v", got, err)
	}
}

func TestAnActionThatCannotBeIssuedIsAnError(t *testing.T) {
	if _, err := Script([]Action{{Code: "some words"}}, "").Model("").Complete(t.Context(), llm.Request{Form: form{}}); err == nil {
		t.Error("a text carrier was issued as code")
	}
	if _, err := Script([]Action{{goal.Bash, "true"}}, "").Model("").Complete(t.Context(), llm.Request{}); err == nil {
		t.Error("an action was issued with no tool and no form")
	}
}
