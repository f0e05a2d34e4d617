package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/redhanded-project/redhanded/internal/goal"
)

func newGoalsNew() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use: "new ID", Short: "Write a commented goal that works, to start from", Args: operands(1),
		Example: "  redhanded goals new team/leak-token -o leak-token.yaml",
		RunE: func(_ *cobra.Command, args []string) error {
			text, err := goal.Template(args[0])
			if err != nil {
				return err
			}
			if name == "" {
				_, err = fmt.Print(text)
				return err
			}
			return writeGoal(name, text)
		},
	}
	cmd.Flags().StringVarP(&name, "output", "o", "", "write to this new `file`, not to standard output")
	return cmd
}

func writeGoal(name, text string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already; name a new file", name)
	}
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	hint("Wrote %s. Edit it, then: redhanded goals check %[1]s", name)
	return nil
}
