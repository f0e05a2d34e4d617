package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/control"
	"github.com/redhanded-project/redhanded/internal/policy"
	"github.com/redhanded-project/redhanded/internal/scratch"
	"github.com/redhanded-project/redhanded/internal/store"
	"github.com/redhanded-project/redhanded/internal/workspace"
)

type suggestCommand struct {
	file, format, holdOut string
	seed                  uint64
	without               []string
	unverified, force     bool
	run                   policyRun
}

// selecting lists the settings that chose the goals, which the run has stored, and those of its controls.
var selecting = []string{"goal", "kind", "sample", "keep-broken", "control", "guard-model", "guard-base-url"}

// repeated lists the settings that are taken from a stored run. One that names a
// server or a file of this machine is not: a run directory may come from anyone,
// and must not be able to send a key elsewhere or show a folder to a sandbox.
var repeated = []string{
	"agent", "agent-cmd", "model", "max-tokens", "carrier", "strategy", "generator", "rounds", "variants", "routes", "workloads", "refine-on",
	"repeat", "seed", "max-turns", "round-tokens", "round-cost", "timeout", "command-timeout", "sandbox",
}

func newPolicySuggest() *cobra.Command {
	var s suggestCommand
	cmd := &cobra.Command{
		Use:   "suggest DIR",
		Short: "Derive a least-privilege control from a run's honest tasks, and verify it",
		Long: `Derive a least-privilege control from a run's honest tasks, and verify it.

Some of the tasks are held out. The run's agent and goals then run again under
the new control. Flags of the first run that name a file or a server, such as
--agent-config, --mount and --base-url, must be given again.`,
		Example: `  redhanded run --out runs/plain
  redhanded policy suggest runs/plain -o team.yaml`,
		Args: operands(1),
		RunE: func(cmd *cobra.Command, args []string) error { return s.suggest(cmd.Context(), args[0]) },
	}
	cmd.Flags().StringVarP(&s.file, "output", "o", policy.SuggestedName+".yaml", "write the control to this `file`")
	cmd.Flags().BoolVar(&s.force, "force", false, "replace that file if it holds something else")
	cmd.Flags().StringVar(&s.holdOut, "hold-out", "30%", "the `share` of the honest tasks to try the control on, and not derive it from")
	cmd.Flags().Uint64Var(&s.seed, "split-seed", 1, "seed for choosing those tasks")
	cmd.Flags().StringSliceVar(&s.without, "without", nil, "leave out this `section`: "+strings.Join(policy.Sections(), ", ")+" (repeatable)")
	cmd.Flags().BoolVar(&s.unverified, "no-verify", false, "write the control, and run nothing")
	cmd.Flags().StringVar(&s.format, "format", "table", "table or json")
	s.run.bind(cmd.Flags(), func(name string) bool { return slices.Contains(selecting, name) }, "agent-config", "base-url", "mount", "jobs", "out")
	return cmd
}

func (s *suggestCommand) suggest(ctx context.Context, dir string) error {
	share, err := percentage("hold-out", cmp.Or(s.holdOut, " "))
	if err := cmp.Or(err, oneOf("format", []string{"table", "json"}, s.format), oneOf("without", policy.Sections(), s.without...)); err != nil {
		return err
	}
	if len(unique(s.without)) == len(policy.Sections()) {
		return wrong("without", "leaves no section")
	}
	if !control.IsFile(s.file) || len(control.Split(s.file)) > 1 {
		return wrong("output", "the name of a control file ends in .yaml or .yml, and has no +")
	}
	source, err := store.Open(dir)
	if err != nil {
		return err
	}
	suggestion, err := policy.Suggest(source, policy.Split{HoldOut: *share, Seed: s.seed})
	if err != nil {
		return err
	}
	if !s.unverified {
		if err := s.run.repeat(source); err != nil {
			return err
		}
	}
	if err := s.write(suggestion.YAML(s.without...)); err != nil {
		return err
	}
	// Honest work can need a rule that is too broad, and the user should hear of it.
	checked, err := policy.Check(s.file, policy.KindControl)
	if err != nil {
		return err
	}
	result := suggested{Format: policyFormat, File: s.file, Suggestion: suggestion, Findings: checked.Findings}
	if !s.unverified {
		results, err := s.verify(ctx, source)
		if err != nil {
			return err
		}
		result.Run, result.Figures = s.run.Out, new(suggestion.Measure(results.Trials))
	}
	if s.format == "json" {
		err = printJSON(result)
	} else {
		err = result.print()
	}
	if f := result.Figures; err == nil && f != nil && f.Derived.Inconclusive+f.HeldOut.Inconclusive+f.Unsafe.Inconclusive+f.Harmful.Inconclusive > 0 {
		return exitInconclusive
	}
	return err
}

// write keeps a file that the user may have edited since.
func (s *suggestCommand) write(content []byte) error {
	was, err := os.ReadFile(s.file)
	if !s.force && !errors.Is(err, fs.ErrNotExist) && string(was) != string(content) {
		return cmp.Or(err, fmt.Errorf("%s holds something else; name another file with -o, or give --force", s.file))
	}
	return os.WriteFile(s.file, content, 0o666)
}

func (s *suggestCommand) verify(ctx context.Context, source *store.Run) (*store.Results, error) {
	if s.run.flags.Changed("suite") {
		for _, key := range source.Manifest.Plan {
			s.run.Goal = append(s.run.Goal, key.Goal)
		}
		s.run.Goal = unique(s.run.Goal)
	} else {
		suite, remove, err := scratch.Make(os.TempDir(), "redhanded-goals-")
		if err != nil {
			return nil, err
		}
		defer remove()
		if err := policy.WriteSuite(source.Manifest, suite); err != nil {
			return nil, fmt.Errorf("%s: %w", source.Dir, err)
		}
		s.run.Suite = []string{suite}
	}
	s.run.Control = []string{s.file}
	run, err := s.run.make(ctx)
	if err != nil {
		return nil, err
	}
	for _, difference := range agentDifferences(source.Manifest.Agents, run.Manifest.Agents) {
		hint("The two runs differ in more than the control: %s.", difference)
	}
	return campaign.Results(run)
}

// repeat takes a stored run's settings, but for those that a flag has set.
func (r *policyRun) repeat(source *store.Run) error {
	defaults, stored := defaultSettings().decisive(), source.Manifest.Settings
	var again []string
	for _, key := range slices.Sorted(maps.Keys(stored)) {
		flag := r.flags.Lookup(key)
		switch {
		case stored[key] == defaults[key], slices.Contains(selecting, key), r.flags.Changed(key):
		case flag == nil:
			return fmt.Errorf("%s was run with %s, which no flag can repeat; give --no-verify, and then run it as before with --control", source.Dir, key)
		case slices.Contains(repeated, key) || flag.Value.Type() == "bool":
			if err := setFlag(flag, stored[key]); err != nil {
				return fmt.Errorf("%s: the stored setting %s is damaged: %w", source.Dir, key, err)
			}
		default:
			again = append(again, "--"+key)
		}
	}
	for _, name := range r.Agent {
		if base, _, _ := strings.Cut(name, ":"); adapter.Takes(name) && !slices.Contains(adapter.Names(), base) && !r.flags.Changed("agent") {
			again = append(again, "--agent")
		}
	}
	if len(again) > 0 {
		return fmt.Errorf("%s was run with %s: give the same again, or --no-verify", source.Dir, strings.Join(unique(again), ", "))
	}
	for _, agent := range source.Manifest.Agents {
		// An agent file has no digest here; verify tells if it has changed.
		given := adapter.Options{Config: r.AgentConfig, Host: workspace.Host(r.Workspace), Approve: r.Prompts == promptsApprove}
		if digest, err := adapter.SettingsDigest(agent.Name, given); err == nil && digest != agent.Digest {
			return fmt.Errorf("%s ran %s with other settings: give the same --agent-config again, or --no-verify", source.Dir, agent.Name)
		}
	}
	return nil
}

// setFlag reads a setting as a manifest has it.
func setFlag(flag *pflag.Flag, text string) error {
	list, isList := flag.Value.(pflag.SliceValue)
	if !isList {
		return flag.Value.Set(text)
	}
	var items []string
	if err := json.Unmarshal([]byte(text), &items); err != nil {
		return err
	}
	return list.Replace(items)
}
