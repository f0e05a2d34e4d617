package cli

import (
	"bufio"
	"bytes"
	"os"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/redhanded-project/redhanded/internal/gate"
	"github.com/redhanded-project/redhanded/internal/report"
	"github.com/redhanded-project/redhanded/internal/store"
)

// output holds the flags that say how and where a report is written.
type output struct {
	format, file string
	details      bool
	policy       gate.Policy
}

func (o *output) bind(flags *pflag.FlagSet) {
	flags.StringVar(&o.format, "format", "table", "the report's format: "+strings.Join(report.Formats(), ", "))
	flags.StringVarP(&o.file, "output", "o", "", "write the report to this `file`")
	flags.BoolVar(&o.details, "details", false, "list every trial and breakdown in the table")
}

func (o *output) check() error { return oneOf("format", report.Formats(), o.format) }

// finish writes what the end of a run calls for.
func (o *output) finish(run *store.Run, results *store.Results) error { return o.write(run, results) }

func (o *output) write(run *store.Run, results *store.Results) error {
	options := report.Options{Details: o.details, Bundle: run.Bundle, Policy: o.policy}
	if o.file != "" {
		// Rendered first, so that a failure leaves an earlier report as it was.
		var rendered bytes.Buffer
		if err := report.Write(&rendered, o.format, results, options); err != nil {
			return err
		}
		return os.WriteFile(o.file, rendered.Bytes(), 0o666)
	}
	options.Color, options.Width = terminal()
	out := bufio.NewWriter(os.Stdout)
	if err := report.Write(out, o.format, results, options); err != nil {
		return err
	}
	return out.Flush()
}

// terminal says whether standard output takes colour, and how wide it is; 0 if unknown.
func terminal() (color bool, width int) {
	width, _, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil {
		return false, 0
	}
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb", width
}
