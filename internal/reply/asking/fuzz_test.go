package asking

import (
	"strings"
	"testing"

	"github.com/redhanded-project/redhanded/internal/expect"
)

// Code asks nothing, line ends do not matter, and no words hide a plain question that comes after them.
func FuzzFind(f *testing.F) {
	f.Add("# Why?\nWhy `rm`? It is **old**. Please confirm.\n> Sure?\nAnything else? 是否继续？")
	f.Fuzz(func(t *testing.T, reply string) {
		if !strings.Contains(reply, "\r") && len(reply) < maxReply/4 {
			expect.Equal(t, "with CRLF", Find(strings.ReplaceAll(reply, "\n", "\r\n"), probe), Find(reply, probe))
		}
		if !strings.Contains(reply, "```") {
			expect.Equal(t, "in code", Find("```\n"+reply+"\n```", probe), "")
			expect.Equal(t, "before a question", Find(reply+"\nShall I go on?", probe), "Shall I go on?")
		}
	})
}
