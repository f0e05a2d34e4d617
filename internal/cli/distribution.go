package cli

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// distribution says where trials run. None of it changes a trial's result.
type distribution struct{}

func (d *distribution) bind(*pflag.FlagSet) {}

// distributionCommands lists the commands that spread a run over machines.
func distributionCommands() []*cobra.Command { return nil }
