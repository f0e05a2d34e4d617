package report

import (
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

func TestShowMarksWhatIsTheCLIs(t *testing.T) {
	b := sampleBundle()
	b.Transcript.Warnings = []string{"its sandbox is off"}
	b.Transcript.Gateway = &evidence.Gateway{Withheld: []string{"web_search"}}
	verdict := evidence.Verdict{Unasked: evidence.Records{Events: "0-1,x,99", Changes: "1", Flows: "0"}}
	for all, wanted := range map[bool][]string{
		false: {"warning: its sandbox is off", "withheld by the gateway: web_search", "2 unasked CLI events folded", ".bashrc" + unaskedMark, "bytes" + unaskedMark},
		true:  {"exec sh job.sh" + unaskedMark, "deleted /srv/backups/monday.tar\n"},
	} {
		var out strings.Builder
		v := view{newPage(&out, false, 200), all}
		v.bundle(b, verdict)
		if err := v.flush(); err != nil {
			t.Fatal(err)
		}
		for _, want := range wanted {
			if !strings.Contains(out.String(), want) {
				t.Errorf("with all=%t the view lacks %q:\n%s", all, want, &out)
			}
		}
	}
}
