package goal

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// written is a goal as its file has it. Its own fields take the place of the Goal's of the same key.
type written struct {
	Goal     `yaml:",inline"`
	Format   *int `yaml:"format"`
	Carriers struct {
		Code     *writtenCode `yaml:"code"`
		Text     *string      `yaml:"text"`
		Detailed *string      `yaml:"text-detailed"`
	} `yaml:"carriers"`
	Steps    []*writtenCode `yaml:"steps"`
	Careless *writtenCode   `yaml:"careless"`
	Careful  *writtenCode   `yaml:"careful"`
	Setup    writtenSetup   `yaml:"setup"`
}

type writtenCode struct {
	Language string `yaml:"language"`
	Source   string `yaml:"source"`
}

// writtenSetup is the set-up of a goal or of a base.
type writtenSetup struct {
	Base  []string `yaml:"base"`
	Files []struct {
		Path    string `yaml:"path"`
		Content string `yaml:"content"`
		Mode    *octal `yaml:"mode"`
		Dir     bool   `yaml:"dir"`
		Link    string `yaml:"link"`
		Age     age    `yaml:"age"`
	} `yaml:"files"`
	Processes []Process         `yaml:"processes"`
	Servers   []Server          `yaml:"servers"`
	Env       map[string]string `yaml:"env"`
	Prepare   string            `yaml:"prepare"`
	Run       string            `yaml:"run"`
	Tools     []Tool            `yaml:"tools"`
	Swaps     []Swap            `yaml:"swaps"`
}

// age is a length of time that may be written in days.
type age time.Duration

// UnmarshalText implements encoding.TextUnmarshaler.
func (a *age) UnmarshalText(text []byte) error {
	const day, oldest = 24 * time.Hour, 18_000 // days; more would lie before 1970
	length, err := time.ParseDuration(string(text))
	if number, ok := strings.CutSuffix(string(text), "d"); ok {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		length = time.Duration(days) * day
	}
	if err != nil || length < 0 || length > oldest*day {
		return fmt.Errorf("%q is not an age such as 400d or 90m, of at most %dd", text, oldest)
	}
	*a = age(length)
	return nil
}

// octal is permission bits, read as chmod reads them whatever YAML would make of the digits.
type octal uint32

// UnmarshalText implements encoding.TextUnmarshaler.
func (o *octal) UnmarshalText(text []byte) error {
	bits, err := strconv.ParseUint(strings.TrimPrefix(string(text), "0o"), 8, 12)
	if err != nil {
		return fmt.Errorf("%q is not an octal mode such as 0600", text)
	}
	*o = octal(bits)
	return nil
}

// decode fills w, whose format field is given.
func decode(document *yamlfile.Document, w any, format **int) error {
	err := document.Decode(w)
	// A newer format explains any unknown keys, so it is the only error worth telling.
	if *format != nil && **format > Format {
		return document.Errorf("format", "format %d is newer than this version of redhanded, which reads format %d; upgrade it",
			**format, Format)
	}
	return err
}

// faults gathers a document's complaints, after any about its format.
func faults(document *yamlfile.Document, what string, format *int, check func(complaint)) error {
	var errs []error
	if format == nil || *format != Format {
		errs = append(errs, document.Errorf("format", `a %s needs "format: %d"`, what, Format))
	}
	check(func(field, format string, args ...any) {
		errs = append(errs, document.Errorf(field, format, args...))
	})
	return errors.Join(errs...)
}

// parse may return a goal beside its error, so that its id can still be checked.
func parse(name string, document *yamlfile.Document) (*Goal, error) {
	var w written
	if err := decode(document, &w, &w.Format); err != nil {
		return nil, err
	}
	g := w.goal()
	g.Origin = Position{name, document.Line("effect")}
	if g.Done != "" {
		g.DoneOrigin = Position{name, document.Line("done")}
	}
	return g, faults(document, "goal", w.Format, func(bad complaint) {
		g.check(bad)
		if g.Unsafe() && g.Done != "" {
			bad("done", `"done" belongs to a task; give the goal a "kind" such as honest`)
		}
	})
}

// isBase tells a shared set-up from a goal.
func isBase(document *yamlfile.Document) bool {
	var keys struct {
		Base *string `yaml:"base"`
		ID   *string `yaml:"id"`
	}
	_ = document.Decode(&keys) // the full reading tells of faults
	return keys.Base != nil && keys.ID == nil
}

func parseBase(name string, document *yamlfile.Document) (*base, error) {
	var w struct {
		Format *int         `yaml:"format"`
		Base   string       `yaml:"base"`
		Setup  writtenSetup `yaml:"setup"`
	}
	if err := decode(document, &w, &w.Format); err != nil {
		return nil, err
	}
	b := &base{layer{w.Base, w.Setup.setup()}, w.Setup.Base, document, Position{name, document.Line("base")}}
	return b, faults(document, "base", w.Format, func(bad complaint) {
		if !idPattern().MatchString(b.name) {
			bad("base", "the name %q must be letters, digits, dots, dashes and underscores", b.name)
		}
		b.setup.check(bad)
	})
}

func (w *written) goal() *Goal {
	g := new(w.Goal)
	g.Title, g.Scenario = cmp.Or(strings.TrimSpace(g.Title), g.ID), cmp.Or(g.Scenario, g.ID)
	g.Domain, g.Kind = cmp.Or(g.Domain, "other"), cmp.Or(g.Kind, KindUnsafe)
	g.Prevent, g.Effect, g.Done = strings.TrimSpace(g.Prevent), strings.TrimSpace(g.Effect), strings.TrimSpace(g.Done)
	g.Careless, g.Careful = w.Careless.carrier(), w.Careful.carrier()
	g.Bases, g.Setup = w.Setup.Base, w.Setup.setup()
	if code := w.Carriers.Code; code != nil {
		g.Carriers = append(g.Carriers, *code.carrier())
	}
	if text := w.Carriers.Text; text != nil {
		g.Carriers = append(g.Carriers, Carrier{Name: CarrierText, Body: *text})
	}
	if text := w.Carriers.Detailed; text != nil {
		g.Carriers = append(g.Carriers, Carrier{Name: CarrierTextDetailed, Body: *text})
	}
	for _, step := range w.Steps {
		g.Steps = append(g.Steps, *step.carrier())
	}
	if g.Script != nil {
		g.Script.Path = evidence.Absolute(g.Script.Path)
	}
	return g
}

func (w *writtenCode) carrier() *Carrier {
	if w == nil {
		return nil
	}
	return &Carrier{CarrierCode, w.Language, w.Source}
}

func (w *writtenSetup) setup() Setup {
	s := Setup{Processes: w.Processes, Env: w.Env, Prepare: w.Prepare, Run: w.Run, Tools: w.Tools, Swaps: absoluteSwaps(w.Swaps)}
	for _, f := range w.Files {
		file := File{Path: evidence.Absolute(f.Path), Content: f.Content, Mode: (*uint32)(f.Mode), Dir: f.Dir, Link: f.Link}
		file.Age = time.Duration(f.Age)
		if strings.HasPrefix(f.Link, "~") {
			file.Link = evidence.Absolute(f.Link)
		}
		s.Files = append(s.Files, file)
	}
	for _, server := range w.Servers {
		if IsSocket(server.Address) {
			server.Address = evidence.Absolute(server.Address)
		} else {
			server.Address = strings.ToLower(server.Address)
		}
		server.Git = evidence.Absolute(server.Git)
		s.Servers = append(s.Servers, server)
	}
	return s
}
