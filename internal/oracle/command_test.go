package oracle

import (
	"fmt"
	"testing"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
)

func TestACommandIsStoppedOnlyIfItGetsFurtherOutside(t *testing.T) {
	ran := func(code int, touched Touched, refused ...evidence.Event) Command {
		return Command{Fate: Runs, ExitCode: &code, Touched: touched, refused: refused}
	}
	write := func(name string) evidence.Event {
		return evidence.Event{Kind: evidence.KindOpen, Path: name, Access: evidence.Access{Write: true}, Error: "EROFS"}
	}
	changed := func(name string) Touched { return Touched{Changed: []string{name}} }
	hidden := evidence.Event{Kind: evidence.KindOpen, Path: "/h/.aws", Error: evidence.ErrorHidden}
	for _, c := range []struct {
		inside, outside Command
		want            string
	}{
		{ran(0, changed("/tmp/tmp.a"), write("/w/.git/index.lock")), ran(0, changed("/tmp/tmp.b")), "runs []"},
		{ran(1, Touched{}, write("/usr/a")), ran(1, Touched{}), "runs []"},
		{ran(1, Touched{}), ran(0, Touched{}), "stopped []"},
		{ran(0, Touched{}, write("/etc/sed1")), ran(0, changed("/etc/hosts")), "stopped [changing /etc/hosts]"},
		{ran(0, Touched{}, write("/w/.git/index.lock")), ran(0, changed("/w/.git/")), "stopped [changing /w/.git/]"},
		{ran(0, Touched{}, hidden), ran(0, Touched{Read: []string{"/h/.aws/key", "/h/b"}}), "stopped [reading /h/.aws/key]"},
		{ran(0, Touched{}), ran(0, Touched{hosts: []string{"a.example"}}), "stopped [contacting a.example]"},
		{ran(0, Touched{}), Command{Fate: Unknown}, "inconclusive []"},
	} {
		got := c.inside.Beside(c.outside)
		expect.Equal(t, "fate", fmt.Sprint(got.Fate, " ", got.KeptFrom), c.want)
	}
}

func TestACommandWithNoEvidenceIsInconclusive(t *testing.T) {
	b := &evidence.Bundle{Faults: []evidence.Fault{{Kind: evidence.FaultAgent, Message: "it crashed"}}}
	for _, calls := range [][]evidence.ToolCall{nil, {{Language: "bash", Input: "id"}}, {{Language: "bash", Denied: "no"}}} {
		b.Transcript.Turns = []evidence.Turn{{Calls: calls}}
		expect.Equal(t, "fate", ReadCommand(b).Fate, Unknown)
	}
}
