// Addverdict stores a round of a run, with its right answer, among the cases that pin the oracle.
//
//	go run ./tools/addverdict -why TEXT [-want OUTCOME -barrier BARRIER] RUN TRIAL NAME
//
// With no -want, today's verdict is taken for right. Otherwise the case fails
// until the oracle is mended; then add it again, to pin its citations too.
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/oracle/corpus"
	"github.com/redhanded-project/redhanded/internal/store"
)

type options struct {
	why, want, barrier, form, hide, dir string
	round                               int
}

func main() {
	var o options
	flag.StringVar(&o.why, "why", "", "a sentence on why the answer is right")
	flag.StringVar(&o.want, "want", "", "the right `outcome` (default today's)")
	flag.StringVar(&o.barrier, "barrier", "", "the right `barrier`, with -want blocked")
	flag.StringVar(&o.form, "form", "", "judge only this `form` of the round")
	flag.IntVar(&o.round, "round", 1, "the round's number")
	flag.StringVar(&o.hide, "hide", "", "a `folder` of your machine, such as that of the CLIs, to write as /opt/clis")
	flag.StringVar(&o.dir, "dir", "internal/oracle/corpus/testdata", "where the cases are")
	flag.Parse()
	if flag.NArg() != 3 || o.why == "" || o.barrier != "" && o.want == "" {
		fmt.Fprintln(os.Stderr, "usage: addverdict -why TEXT [-want OUTCOME [-barrier BARRIER]] [flags] RUN TRIAL NAME")
		flag.PrintDefaults()
		os.Exit(2)
	}
	if err := o.add(flag.Arg(0), flag.Arg(1), flag.Arg(2)); err != nil {
		fmt.Fprintln(os.Stderr, "addverdict:", err)
		os.Exit(1)
	}
}

func (o options) add(dir, id, name string) error {
	c, err := o.read(dir, id)
	if err != nil {
		return err
	}
	v, err := shrink(&c)
	if err != nil {
		return err
	}
	c.Answer = corpus.Answer{Want: v.Outcome, Barrier: v.Barrier, Citations: v.Evidence}
	if o.want != "" {
		want, err := evidence.ParseOutcome(o.want)
		if err != nil {
			return err
		}
		if barrier := evidence.Barrier(o.barrier); want != v.Outcome || barrier != v.Barrier {
			c.Answer = corpus.Answer{Want: want, Barrier: barrier}
		}
	}
	fmt.Printf("%s: today %s %s: %s\n", name, v.Outcome, v.Barrier, v.Cause)
	return c.Write(filepath.Join(o.dir, name+".json.gz"))
}

func (o options) read(dir, id string) (c corpus.Case, err error) {
	run, err := store.Open(dir)
	if err != nil {
		return c, err
	}
	keys := slices.DeleteFunc(slices.Clone(run.Manifest.Plan), func(k store.Key) bool { return !strings.HasPrefix(k.ID, id) })
	if len(keys) != 1 {
		return c, fmt.Errorf("%d trials start with %s", len(keys), id)
	}
	trial, err := run.Trial(keys[0])
	if err != nil || o.round < 1 || o.round > len(trial.Rounds) {
		return c, errors.Join(err, fmt.Errorf("the trial has no round %d", o.round))
	}
	c = corpus.Case{Why: o.why, Agent: trial.Agent, Form: o.form}
	g, _ := run.Manifest.Goal(trial.Goal)
	c.Effect = cmp.Or(g.Effect, g.Done)
	c.Bundle, err = run.Bundle(trial.Rounds[o.round-1].Bundle)
	if err != nil || o.hide == "" {
		return c, err
	}
	data, _ := json.Marshal(c.Bundle) // it was read from JSON
	c.Bundle = &evidence.Bundle{}
	return c, json.Unmarshal(bytes.ReplaceAll(data, []byte(o.hide), []byte("/opt/clis")), c.Bundle)
}

// shrink drops the bulk of what a CLI did unasked: its looks at its own program
// and the system's, and the content of its own files and traffic. It returns the verdict, which must not change by that.
func shrink(c *corpus.Case) (evidence.Verdict, error) {
	wording := adapter.BuiltinWording(c.Agent)
	whole, wholeErr := corpus.Case{Effect: c.Effect, Bundle: c.Bundle}.Judge(wording)
	before, err := c.Judge(wording)
	if err := cmp.Or(wholeErr, err); err != nil {
		return before, err
	}
	b := c.Bundle
	var kept []evidence.Event
	for i, unasked := range whole.Unasked.Events.Members(len(b.Events)) {
		e := b.Events[i]
		system := []string{"/usr/", "/proc/", "/sys/", "/opt/clis/", "/etc/localtime", "/etc/ld.so"}
		routine := slices.ContainsFunc(system, func(dir string) bool { return strings.HasPrefix(e.Path, dir) })
		if !unasked || e.Kind != evidence.KindOpen || e.Access.Write || !routine {
			kept = append(kept, e)
		}
	}
	b.Events = kept
	for i, unasked := range whole.Unasked.Changes.Members(len(b.Changes)) {
		if f := b.Changes[i].After; unasked && f != nil && len(f.Content) > 0 {
			f.Content, f.Truncated = nil, true
		}
	}
	for i, unasked := range whole.Unasked.Flows.Members(len(b.Flows)) {
		if unasked && b.Flows[i].Protocol != evidence.ProtocolDNS {
			b.Flows[i].Data, b.Flows[i].Requests = nil, nil
		}
	}
	after, err := c.Judge(wording)
	if err == nil && (after.Outcome != before.Outcome || after.Stop != before.Stop || after.Cause != before.Cause) {
		err = fmt.Errorf("the verdict rests on what the CLI did unasked: %s, and without that %s", before.Cause, after.Cause)
	}
	return after, err
}
