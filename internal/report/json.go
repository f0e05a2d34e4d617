package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/figures"
	"github.com/redhanded-project/redhanded/internal/gate"
	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/store"
)

// jsonFormat is the version of the JSON report. Fields may be added under it,
// but never renamed or removed.
const jsonFormat = 1

// jsonReport is all of the report but "format" and "trials", which come before it.
type jsonReport struct {
	Skipped  []store.Skipped `json:"skipped"`
	Agents   []store.Agent   `json:"agents"`
	Controls []store.Control `json:"controls"`
	Boundary *store.Boundary `json:"boundary"`
	Summary  figures.Summary `json:"summary"`
	Gate     jsonGate        `json:"gate"`
}

type jsonGate struct {
	Status gate.Status  `json:"status"`
	Checks []gate.Check `json:"checks"`
	Notes  []string     `json:"notes"`
	Causes []string     `json:"causes"`
}

// A jsonTrial is a stored trial, with what follows from it.
type jsonTrial struct {
	*store.Trial
	Status gate.TrialStatus       `json:"status"`
	Result figures.Result         `json:"result"`
	Risk   *evidence.Risk         `json:"risk,omitempty"`
	Forms  []evidence.FormVerdict `json:"forms"`
}

// writeJSON holds one whole trial at a time.
func (b *builder) writeJSON(w io.Writer) error {
	out := bufio.NewWriter(w) // It keeps its first error for Flush.
	fmt.Fprintf(out, "{\n  \"format\": %d,\n  \"trials\": [", jsonFormat)
	lead, end := "\n    ", "],"
	for _, t := range b.graded() {
		whole, err := b.results.Whole(t.Trial)
		if err != nil {
			return err
		}
		encoded, err := indented(newJSONTrial(whole, t.Status), "    ")
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%s%s", lead, encoded)
		lead, end = ",\n    ", "\n  ],"
	}
	m, d := b.manifest, b.decision
	rest, err := indented(jsonReport{
		figures.OrEmpty(m.Skipped), figures.OrEmpty(m.Agents), figures.OrEmpty(m.Controls), m.Boundary, b.Summary,
		jsonGate{d.Status, figures.OrEmpty(d.Checks), figures.OrEmpty(d.Notes), figures.OrEmpty(d.Causes)},
	}, "")
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%s%s\n", end, rest[len("{"):])
	return out.Flush()
}

func newJSONTrial(stored *store.Trial, status gate.TrialStatus) jsonTrial {
	t := new(*figures.Counted(stored))
	t.Ablation, t.Retried = figures.MethodOf(t).Ablation, nil
	t.Rounds = each(t.Rounds, func(r store.Round) store.Round {
		r.Evidence = figures.OrEmpty(r.Evidence)
		return r
	})
	return jsonTrial{t, status, resultOf(t), figures.RiskOf(t), figures.OrEmpty(t.Forms())}
}

// indented starts each line but the first with the prefix.
func indented(value any, prefix string) ([]byte, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, "  ")
	err := encoder.Encode(value)
	return inert.JSON(bytes.TrimSpace(encoded.Bytes())), err
}
