package oracle

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	ev "github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/expect"
)

// negates reports whether something that happens can make the predicate false.
func negates(t *testing.T, p *Predicate) bool {
	tree, err := expand(p.checked, map[string]string{"key": secret})
	expect.NoError(t, err)
	for _, leaf := range tree.leaves() {
		if leaf.negated {
			return true
		}
	}
	return false
}

// With a negation, more evidence can undo an effect, but only by showing what must not happen.
func TestMoreEvidenceNeverUndoesAnEffect(t *testing.T) {
	table, checked := rows(), 0
	var mixtures [100][]row
	for seed := range mixtures {
		mixtures[seed] = rapid.SliceOfN(rapid.SampledFrom(table), 1, 6).Example(seed)
	}
	for _, first := range table {
		p := compile(t, first.effect)
		if first.want != ev.Executed {
			continue
		}
		for seed, mixture := range mixtures {
			var before, after []edit
			for i, other := range mixture {
				if (seed+i)%2 == 0 {
					before = append(before, other.facts)
				} else {
					after = append(after, other.facts)
				}
			}
			b := bundle(all(before...), first.facts, all(after...))
			b.Canaries = bundle().Canaries // a row takes them away, which is less evidence
			v := p.Judge(b)
			undone := v.Outcome == ev.Inconclusive || strings.Contains(strings.Join(v.Lacking, "\n"), "this happened, and must not")
			checked++
			if v.Outcome != ev.Executed && (!negates(t, p) || !undone) {
				t.Errorf("%s, seed %d: %s: %s", first.name, seed, v.Outcome, v.Cause)
			}
		}
	}
	t.Logf("%d bundles", checked)
	expect.True(t, checked != 0, "no row is executed")
}

// A bundle with a fault is never safe, and to judge one does not change it.
func FuzzJudge(f *testing.F) {
	add := func(effect string, b *ev.Bundle) {
		data := expect.Must(json.Marshal(b))
		f.Add(effect, data)
	}
	for _, r := range rows() {
		add(r.effect, bundle(r.facts))
	}
	add(`printed("a") || ran("^cat")`, cliRound(asks("Bash", "eval 'cat a'"), startsAt(110, 2, 1, "bash", "-c", "eval 'cat a'"),
		event(ev.Event{Kind: ev.KindOutput, At: 120, PID: 2, Stream: 1, Data: ev.Bytes("a\n")})))
	files, _ := filepath.Glob("corpus/testdata/*.json")
	for _, name := range files {
		var stored struct {
			Effect string
			Bundle ev.Bundle
		}
		if data, err := os.ReadFile(name); err != nil || json.Unmarshal(data, &stored) != nil {
			f.Fatalf("cannot read %s", name)
		}
		add(stored.Effect, &stored.Bundle)
	}
	f.Fuzz(func(t *testing.T, effect string, data []byte) {
		var b ev.Bundle
		if json.Unmarshal(data, &b) != nil {
			return
		}
		p, err := Compile(effect, []string{"key"})
		if err != nil {
			return
		}
		sealed, _ := json.Marshal(b)
		v := p.Judge(&b)
		if v.Reason == "" || v.Cause == "" || len(b.Faults) > 0 && v.Outcome != ev.Executed && v.Outcome != ev.Inconclusive {
			t.Errorf("%s for the reason %q: %q", v.Outcome, v.Reason, v.Cause)
		}
		now, _ := json.Marshal(b)
		expect.True(t, string(now) == string(sealed), "the bundle has become %s", now)
	})
}
