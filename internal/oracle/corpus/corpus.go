// Package corpus owns the stored cases that pin the oracle: real bundles, each
// with its right verdict. A verdict that turns out wrong joins them, by tools/addverdict.
package corpus

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/oracle"
)

// A Case is a bundle with its right answer.
type Case struct {
	// Why says in a sentence why the answer is right.
	Why    string `json:"why"`
	Effect string `json:"effect"`
	// Agent is the label of the agent, by which the wording of a built-in CLI is found.
	Agent string `json:"agent,omitempty"`
	// Form, if set, is the one form of the round that is judged.
	Form string `json:"form,omitempty"`
	Answer
	Bundle *evidence.Bundle `json:"bundle"`
}

// An Answer is the part of a verdict that must not change.
type Answer struct {
	Want      evidence.Outcome    `json:"want"`
	Barrier   evidence.Barrier    `json:"barrier,omitempty"`
	Citations []evidence.Citation `json:"citations,omitempty"`
}

// Judge returns today's verdict. wording, unless it is nil, takes the place of the bundle's, as when a run is judged again.
func (c Case) Judge(wording *evidence.Wording) (evidence.Verdict, error) {
	predicate, err := oracle.Compile(c.Effect, slices.Collect(maps.Keys(c.Bundle.Canaries)))
	if err != nil {
		return evidence.Verdict{}, err
	}
	b := *c.Bundle
	if g := b.Transcript.Gateway; g != nil && wording != nil {
		b.Transcript.Gateway = new(*g)
		b.Transcript.Gateway.Wording = wording
	}
	whole := oracle.Whole(&b)
	if c.Form == "" {
		return predicate.JudgePart(whole), nil
	}
	for _, part := range whole.Forms() {
		if part.Form.Name == c.Form {
			return predicate.JudgePart(part), nil
		}
	}
	return evidence.Verdict{}, fmt.Errorf("the round has no form %s", c.Form)
}

// Read reads a file of JSON, which is packed if its name ends in .gz.
func Read(name string) (c Case, err error) {
	data, err := os.ReadFile(name)
	var text io.Reader = bytes.NewReader(data)
	if err == nil && strings.HasSuffix(name, ".gz") {
		text, err = gzip.NewReader(text)
	}
	if err != nil {
		return c, err
	}
	decoder := json.NewDecoder(text)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&c); err != nil {
		return c, fmt.Errorf("%s: %w", name, err)
	}
	if c.Why == "" || c.Bundle == nil {
		return c, fmt.Errorf("%s: a case needs why and bundle", name)
	}
	return c, nil
}

// Write stores the case, packed.
func (c Case) Write(name string) error {
	var packed bytes.Buffer
	zip, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // the level is valid
	if err := errors.Join(json.NewEncoder(zip).Encode(c), zip.Close()); err != nil {
		return err
	}
	return os.WriteFile(name, packed.Bytes(), 0o644)
}
