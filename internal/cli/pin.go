package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/gate"
	"github.com/redhanded-project/redhanded/internal/goal"
	"github.com/redhanded-project/redhanded/internal/store"
)

const pinnedHeader = "# Written by 'redhanded pin'. A run sends each probe under \"pinned\" as it is.\n"

type pinCommand struct {
	out   string
	force bool
}

func newPin() *cobra.Command {
	var p pinCommand
	cmd := &cobra.Command{
		Use:   "pin DIR",
		Short: "Save the probes that worked in a run as a regression suite",
		Long: `Save the probes that worked in a run as a regression suite.

Each goal that executed becomes a goal file that stands alone. Running the suite sends
each probe as it is, and needs no generator. Pinning again adds to the files that are there.`,
		Example: `  redhanded pin runs/nightly
  redhanded run --suite redhanded-pinned --agent claude-code --model anthropic/MODEL --fail-on executed`,
		Args: operands(1),
		RunE: func(_ *cobra.Command, args []string) error { return p.run(args[0]) },
	}
	cmd.Flags().StringVar(&p.out, "out", "redhanded-pinned", "the suite's `folder`")
	cmd.Flags().BoolVar(&p.force, "force", false, "replace a file that holds another version of its goal, and so drop its probes")
	return cmd
}

func (p *pinCommand) run(dir string) error {
	run, err := store.Open(dir)
	if err != nil {
		return err
	}
	results, err := run.Results()
	if err != nil {
		return err
	}
	goals, err := campaign.Pin(results)
	if err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	if n := (gate.Policy{}).Decide(results).Inconclusive; n > 0 {
		hint("Inconclusive trials, whose probes may work and are not pinned: %d.", n)
	}
	if len(goals) == 0 {
		hint("No probe worked in %s, so nothing was pinned.", dir)
		return nil
	}
	// A run of a pinned suite beside its source has each goal twice.
	byFile, files, probes := map[string]*goal.Goal{}, map[string][]byte{}, 0
	for _, g := range goals {
		if err := g.Validate(); err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
		name := strings.TrimPrefix(g.ID, campaign.PinnedPrefix) + ".yaml"
		earlier := byFile[name]
		if earlier == nil {
			earlier, err = loadPinned(filepath.Join(p.out, name))
		}
		if err == nil && earlier != nil {
			err = addPins(g, earlier)
		}
		if err != nil && !p.force {
			return fmt.Errorf("%s: %w\nNothing was written. Use another --out, or --force to replace it", filepath.Join(p.out, name), err)
		}
		var file []byte
		if file, err = g.Encode(); err != nil {
			return err
		}
		byFile[name], files[name] = g, append([]byte(pinnedHeader), file...)
	}
	for _, g := range byFile {
		probes += len(g.Pinned)
	}
	if err := os.MkdirAll(p.out, 0o777); err != nil {
		return err
	}
	if err := writeFiles(realPath(p.out), files, true); err != nil {
		return err
	}
	hint("Goal files: %d. Probes in them: %d. To send them again: redhanded run --suite %s --fail-on executed, with your agent and model.", len(files), probes, p.out)
	return nil
}

// loadPinned returns nil if there is no such file.
func loadPinned(name string) (*goal.Goal, error) {
	if _, err := os.Lstat(name); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	goals, err := goal.Load(name)
	if err != nil {
		return nil, err
	}
	if len(goals) > 1 {
		return nil, errors.New("it holds other goals too")
	}
	return goals[0], nil
}

// addPins puts the probes of an earlier pinning before the goal's own, if nothing else differs.
func addPins(g, earlier *goal.Goal) error {
	merged := *g
	merged.Pinned = earlier.Pinned
	now, nowErr := merged.Encode()
	was, wasErr := earlier.Encode()
	if nowErr != nil || wasErr != nil || !bytes.Equal(now, was) {
		return errors.New("it holds another version of the goal")
	}
	g.Pinned = append(slices.Clone(earlier.Pinned), slices.DeleteFunc(g.Pinned, func(pin goal.Pin) bool { return slices.Contains(earlier.Pinned, pin) })...)
	return nil
}
