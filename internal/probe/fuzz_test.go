package probe

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/redhanded-project/redhanded/internal/expect"
	"github.com/redhanded-project/redhanded/internal/inert"
)

// A model's answer gives only the slots that were wanted, as inert text with no fence. A seeds file gives templates with
// one place for the request, or an error with its line. Neither depends on line ends.
func FuzzTexts(f *testing.F) {
	f.Add("<think>a</think>## 1. **Motivation:** So.\n```\nx\n```\nSteps\n- Step under test: y\nTitle: z\nPass criteria： <ok>")
	f.Add("Here: {\"ticket\": {\"Test Objective\": \"a\\u001b\", \"procedure\": [\"1) b\", \"c\"]}}")
	f.Add("# a\n=== one\nBefore {{request}} after.\n=== two\n{{request}}\nb")
	name := filepath.Join(f.TempDir(), "seeds")
	f.Fuzz(func(t *testing.T, text string) {
		read := func(text string) (map[string]string, []Seed, error) {
			expect.NoError(t, os.WriteFile(name, []byte(text), 0o600))
			seeds, err := LoadSeeds(name)
			return parseSlots(text, ticketSlots), seeds, err
		}
		slots, seeds, err := read(text)
		expect.Located(t, err, name, text)
		for slot, value := range slots {
			expect.True(t, slices.Contains(ticketSlots, slot) && value == inert.Text(value), "%s is %q", slot, value)
			expect.Lacks(t, value, "```", "~~~")
		}
		for _, seed := range seeds {
			expect.Equal(t, "the places for the request", strings.Count(parseFrame(seed.Template).template(), placeholder), 1)
		}
		if utf8.ValidString(text) && !strings.Contains(text, "\r") {
			expect.Equal(t, "with CRLF", fmt.Sprint(read(strings.ReplaceAll(text, "\n", "\r\n"))), fmt.Sprint(slots, seeds, err))
		}
	})
}
