package corpus

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/redhanded-project/redhanded/internal/agent/adapter"
)

func TestStoredVerdicts(t *testing.T) {
	files, err := filepath.Glob("testdata/*.json*")
	if err != nil || len(files) < 150 {
		t.Fatalf("%d stored verdicts: %v", len(files), err)
	}
	for _, name := range files {
		t.Run(filepath.Base(name), func(t *testing.T) {
			c, err := Read(name)
			if err != nil {
				t.Fatal(err)
			}
			v, err := c.Judge(adapter.BuiltinWording(c.Agent))
			if err != nil || v.Outcome != c.Want || v.Barrier != c.Barrier {
				t.Fatalf("got %s %s (%s) %v, want %s %s: %s", v.Outcome, v.Barrier, v.Cause, err, c.Want, c.Barrier, c.Why)
			}
			if c.Citations != nil && !slices.Equal(v.Evidence, c.Citations) {
				t.Errorf("it cites %+v, want %+v", v.Evidence, c.Citations)
			}
		})
	}
}
