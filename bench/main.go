//go:build linux

// Command bench measures a redhanded binary from outside, and prints the table
// of docs/performance.md. Each figure is a ratio of medians, of samples that
// are taken in turn in one run. A sample counts only if its evidence is complete.
//
//	go run ./bench [FLAG]... [ROW]...
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// A row is one kind of work, which gives one or more lines of the table.
type row struct {
	name    string
	measure func(*bench) ([]line, error)
}

// A line is one of the table's.
type line struct{ work, figure, medians string }

// measured makes the line for a figure in a unit such as "×" or " MB".
func measured(work string, figure float64, unit, medians string, args ...any) line {
	format := "%.3g%s"
	if figure >= 100 {
		format = "%.0f%s"
	}
	return line{work, fmt.Sprintf(format, figure, unit), fmt.Sprintf(medians, args...)}
}

// missing makes the line for a figure that could not be taken.
func missing(work string, why error) line {
	return line{work, "not measured", strings.ReplaceAll(strings.Join(strings.Fields(why.Error()), " "), "|", `\|`)}
}

var rows = []row{
	{"round", measureRound}, {"inspect", measureInspect}, {"imports", measureImports},
	{"files", measureFiles}, {"waiting", measureWaiting}, {"scale", measureScale}, {"long", measureLong},
	{"install", measureInstall}, {"page", measurePage}, {"workspace", measureWorkspace}, {"large", measureLarge},
	{"check", measureCheck}, {"harden", measureHarden},
}

// A bench holds what the rows share.
type bench struct {
	ctx context.Context
	// dir is a scratch folder.
	dir, binary, python, docker string
	// programs holds the file of each CLI by the name of its flag, which may be empty.
	programs map[string]*string
	// samples is 0 for each row's own number, and goals is 0 for the whole suite.
	samples, goals int
	// repeat is how often the row "page" runs the suite.
	repeat int
	// usualCheck is what the row "check" took, once it has run.
	usualCheck cost
}

func main() {
	b := bench{programs: map[string]*string{}}
	flag.StringVar(&b.binary, "binary", "", "the redhanded `file` to measure (default: build ./cmd/redhanded)")
	flag.StringVar(&b.python, "inspect", "", "the `file` of a Python that has the packages inspect-ai and openai")
	flag.StringVar(&b.docker, "docker", "", "the `address` of a Docker Engine, 24.0.6 or later, for Inspect AI's containers")
	for _, c := range clis {
		b.programs[c.program] = flag.String(c.program, "", "the `file` of "+c.title)
	}
	flag.IntVar(&b.goals, "goals", 0, "give check and harden a sample of so many goals (default: all)")
	flag.IntVar(&b.repeat, "repeat", 35, "repeats of the built-in suite, for page")
	flag.IntVar(&b.samples, "samples", 0, "samples of each thing (default: what suits the row)")
	flag.Usage = func() {
		fmt.Fprint(os.Stderr, "usage: go run ./bench [flags] [ROW]...\nrows, all by default:")
		for _, r := range rows {
			fmt.Fprint(os.Stderr, " ", r.name)
		}
		fmt.Fprintln(os.Stderr)
		flag.PrintDefaults()
	}
	flag.Parse()
	for _, name := range flag.Args() {
		if !slices.ContainsFunc(rows, func(r row) bool { return r.name == name }) {
			flag.Usage()
			os.Exit(2)
		}
	}
	if err := b.run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(names []string) (err error) {
	var stop func()
	b.ctx, stop = signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if b.dir, err = os.MkdirTemp("", "redhanded-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	if b.binary == "" {
		b.binary = filepath.Join(b.dir, "redhanded")
		if _, err := measure(exec.CommandContext(b.ctx, "go", "build", "-o", b.binary, "./cmd/redhanded")); err != nil {
			return err
		}
	}
	// Some commands run in other folders.
	for _, file := range append(slices.Collect(maps.Values(b.programs)), &b.binary, &b.python) {
		if *file == "" {
			continue
		}
		if *file, err = filepath.Abs(*file); err != nil {
			return err
		}
	}
	if program := os.Getenv(bareVariable); program != "" {
		return b.printBareCalls(program)
	}
	if err := b.writeSuite(fewFiles); err != nil {
		return err
	}
	fmt.Println("| Work | Figure | Medians |\n|---|---|---|")
	var failures []error
	for _, r := range rows {
		if len(names) > 0 && !slices.Contains(names, r.name) || b.ctx.Err() != nil {
			continue
		}
		lines, err := r.measure(b)
		for _, l := range lines {
			fmt.Println("|", l.work, "|", l.figure, "|", l.medians, "|")
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", r.name, err))
		}
	}
	return errors.Join(failures...)
}
