package cli

import (
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/redhanded-project/redhanded/internal/store"
)

// reportFiles names, by format, the reports that a run can leave in its directory.
var reportFiles = map[string]string{
	"json": "report.json", "markdown": "report.md", "junit": "report.xml", "sarif": "report.sarif", "csv": "report.csv",
}

func savedFormats() []string { return slices.Sorted(maps.Keys(reportFiles)) }

func (o *output) bindSaved(flags *pflag.FlagSet) {
	flags.StringSliceVar(&o.saved, "reports", nil, "also write these reports into the run directory: "+strings.Join(savedFormats(), ", "))
}

// save writes the reports of --reports. A pipeline waits for them, so a failure is an error.
func (o *output) save(run *store.Run, results *store.Results) (err error) {
	for _, format := range unique(o.saved) {
		err = errors.Join(err, replaceFile(filepath.Join(run.Dir, reportFiles[format]), func(w io.Writer) error {
			return renderReport(w, format, results, o.options(run))
		}))
	}
	return err
}

// keepSaved has the reports that a run directory holds written again, so that none tells of verdicts that are gone.
func (o *output) keepSaved(run *store.Run) {
	for format, name := range reportFiles {
		if _, err := os.Lstat(filepath.Join(run.Dir, name)); err == nil {
			o.saved = append(o.saved, format)
		}
	}
}
