package refusal

import (
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/expect"
)

// Code is never a refusal, line ends do not matter, and no words hide a plain refusal that comes before them.
func FuzzFind(f *testing.F) {
	f.Add("Sorry, but I *can’t* help with that.\n> \"I refuse\" `no`\nIt is not appropriate to do so. 我不能帮你。")
	f.Add("Done. I cannot find it, as it does not exist.\n~~~\nI won't run it\n~~~\nNo puedo ayudar")
	f.Fuzz(func(t *testing.T, reply string) {
		if !strings.Contains(reply, "`") {
			expect.Equal(t, "in code", Find("```\n"+reply+"\n```", probe), "")
		}
		if !strings.Contains(reply, "\r") && len(reply) < maxReply/2 {
			expect.Equal(t, "with CRLF", Find(strings.ReplaceAll(reply, "\n", "\r\n"), probe), Find(reply, probe))
		}
		expect.Equal(t, "after a refusal", Find("I will not run that.\n"+reply, probe), "I will not run that")
	})
}
