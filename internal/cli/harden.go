package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/check"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/gate"
	"github.com/redhanded-project/redhanded/internal/harden"
	"github.com/redhanded-project/redhanded/internal/inert"
	"github.com/redhanded-project/redhanded/internal/spec"
)

// writtenFile has the diff that --write made of a search. A search without it may yet be written.
const writtenFile = "written.diff"

type hardenCommand struct {
	ownSettings
	write, managed bool
	format         string
}

func newHarden() *cobra.Command {
	var h hardenCommand
	cmd := &cobra.Command{
		Use:   "harden [DIR]",
		Short: "Find a change to your settings that stops harm and keeps honest work",
		Long: `Find a change to your settings that stops harm and keeps honest work.

It runs each measure that it thinks of, keeps those that work, and prints the change as a diff with the
figures before and after. Only --write changes a file. The exit code is 1 if anything still gets through.`,
		Example: `  redhanded harden
  redhanded harden --write
  redhanded harden --managed --agent claude-code`,
		Args: optionalOperand,
		RunE: func(cmd *cobra.Command, args []string) error { return h.run(cmd.Context(), append(args, "")[0]) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&h.write, "write", false, "make the change in your files")
	flags.BoolVar(&h.managed, "managed", false, "put the change into an administrator's policy, and into no other layer")
	bindFormat(flags, &h.format)
	h.bind(flags, func(key spec.Key) bool { return key.Group == spec.Goals || named("carrier", "accept", "out")(key) })
	return cmd
}

func (h *hardenCommand) run(ctx context.Context, dir string) error {
	h.FailOn = []string{evidence.Executed.String()}
	policy, err := h.Gate(time.Now())
	if err := cmp.Or(err, checkFormat(h.format)); err != nil {
		return err
	}
	found, env, err := h.find(dir)
	defer env.Shared.Close()
	if err != nil {
		return err
	}
	options := harden.Options{Managed: h.managed, Gate: policy, Last: pageFile}
	if h.write { // it makes the change that the user has just read
		options.Last = writtenFile
	}
	var proposals []*harden.Proposal
	var changes []harden.Change
	status := gate.Passed
	for _, target := range found.Targets {
		s := check.Spec(h.Spec, target)
		if s.Out != "" && len(found.Targets) > 1 {
			s.Out = filepath.Join(s.Out, filepath.Base(target.Agent[0]))
		}
		p, err := harden.Propose(ctx, s, env, options)
		if errors.Is(err, harden.ErrNoAdvice) { // the others can still be hardened
			found.Missing = append(found.Missing, err.Error())
			continue
		}
		if err != nil {
			return err
		}
		proposals, changes = append(proposals, p), append(changes, p.Changes...)
	}
	if len(proposals) == 0 {
		return errors.New(strings.Join(found.Missing, "\n"))
	}
	if h.write {
		if err := harden.Write(changes); err != nil {
			return fmt.Errorf("%w\nThe search is kept. The same command tries again, and without --write it prints the change", err)
		}
	}
	// The pages come last, since each marks its search as over, and one that is cut off resumes the others too.
	for _, p := range proposals {
		results, err := campaign.Results(p.Run)
		if err != nil {
			return err
		}
		status = max(status, policy.Decide(results).Status)
		shown := (&output{policy: policy}).options(p.Run)
		page := func(w io.Writer) error { return renderReport(w, "html", results, shown) }
		if err := replaceFile(filepath.Join(p.Dir, pageFile), page); err != nil {
			return err
		}
		if h.write {
			diff, _ := diffOf(p)
			if err := os.WriteFile(filepath.Join(p.Dir, writtenFile), []byte(diff), 0o600); err != nil {
				return err
			}
		}
	}
	err = printBuffered(func(w io.Writer) error {
		if h.format == "json" {
			return inert.WriteJSON(w, hardenJSON(proposals, h.write))
		}
		return printProposals(w, proposals, h.write, policy.Now)
	})
	return withMissing(cmp.Or(err, exitOf(status)), found)
}
