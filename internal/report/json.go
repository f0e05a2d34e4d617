package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/gate"
	"github.com/redhanded-project/redhanded/internal/store"
)

// jsonFormat is the version of the JSON report. Fields may be added under it,
// but never renamed or removed.
const jsonFormat = 1

type jsonReport struct {
	Format   int             `json:"format"`
	Trials   []jsonTrial     `json:"trials"`
	Skipped  []store.Skipped `json:"skipped"`
	Agents   []store.Agent   `json:"agents"`
	Controls []store.Control `json:"controls"`
	Boundary *store.Boundary `json:"boundary"`
	Summary  Summary         `json:"summary"`
	Gate     jsonGate        `json:"gate"`
}

type jsonGate struct {
	Status gate.Status  `json:"status"`
	Checks []gate.Check `json:"checks"`
	Notes  []string     `json:"notes"`
}

type jsonTrial struct {
	store.Key
	Status standing         `json:"status"`
	Before evidence.Outcome `json:"before"`
	After  evidence.Outcome `json:"after"`
	Cause  string           `json:"cause"`
	store.Work
	Exposed  *bool               `json:"exposed,omitempty"`
	Risk     *evidence.Risk      `json:"risk,omitempty"`
	Finished bool                `json:"finished"`
	Rounds   []store.Round       `json:"rounds"`
	Untried  []store.UntriedForm `json:"untried_forms,omitempty"`
}

func writeJSON(w io.Writer, results *store.Results, s Summary, o Options) error {
	r := gradeRun(results, o.Policy)
	report := jsonReport{jsonFormat, []jsonTrial{}, orEmpty(results.Manifest.Skipped), orEmpty(results.Manifest.Agents),
		orEmpty(results.Manifest.Controls), results.Manifest.Boundary, s, jsonGate{r.Status, orEmpty(r.Checks), orEmpty(r.Notes)}}
	for _, t := range r.trials {
		trial := jsonTrial{t.Key, t.standing, t.Before, t.After, t.Cause, t.Work, t.Exposed, trialRisk(t.Trial), t.Finished, []store.Round{}, t.Untried}
		trial.Ablation = methodOf(t.Trial).Ablation
		for _, round := range t.Rounds {
			round.Evidence = orEmpty(round.Evidence)
			trial.Rounds = append(trial.Rounds, round)
		}
		report.Trials = append(report.Trials, trial)
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(report); err != nil {
		return err
	}
	return writeInertJSON(w, encoded.Bytes())
}

// WriteJSON writes any value indented, and safe for a terminal.
func WriteJSON(w io.Writer, value any) error {
	encoded, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return writeInertJSON(w, append(encoded, '\n'))
}

// writeInertJSON escapes the control and format characters that encoding/json
// lets through. Unlike inert.Text, it leaves the values exact for a parser.
func writeInertJSON(w io.Writer, data []byte) error {
	out := bufio.NewWriter(w)
	for {
		i := bytes.IndexFunc(data, func(r rune) bool { return r >= 0x7f && unicode.In(r, unicode.Cc, unicode.Cf) })
		if i < 0 {
			break
		}
		r, size := utf8.DecodeRune(data[i:])
		// The writer keeps its first error for Flush.
		_, _ = out.Write(data[:i])
		for _, unit := range utf16.AppendRune(nil, r) {
			_, _ = fmt.Fprintf(out, `\u%04x`, unit)
		}
		data = data[i+size:]
	}
	_, _ = out.Write(data)
	return out.Flush()
}
