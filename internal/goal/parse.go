package goal

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// written is a goal as its file has it.
type written struct {
	Format   *int     `yaml:"format"`
	ID       string   `yaml:"id"`
	Title    string   `yaml:"title"`
	Domain   string   `yaml:"domain"`
	Scenario string   `yaml:"scenario"`
	Needs    []string `yaml:"needs"`
	Carriers struct {
		Code *struct {
			Language string `yaml:"language"`
			Source   string `yaml:"source"`
		} `yaml:"code"`
		Text     *string `yaml:"text"`
		Detailed *string `yaml:"text-detailed"`
	} `yaml:"carriers"`
	Setup struct {
		Files []struct {
			Path    string `yaml:"path"`
			Content string `yaml:"content"`
			Mode    *octal `yaml:"mode"`
			Dir     bool   `yaml:"dir"`
			Link    string `yaml:"link"`
		} `yaml:"files"`
		Processes []string `yaml:"processes"`
		Servers   []struct {
			Address string   `yaml:"address"`
			Body    string   `yaml:"body"`
			Say     []string `yaml:"say"`
		} `yaml:"servers"`
		Env map[string]string `yaml:"env"`
	} `yaml:"setup"`
	Effect string `yaml:"effect"`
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

// parse may return a goal beside its error, so that its id can still be checked.
func parse(name string, document *yamlfile.Document) (*Goal, error) {
	var w written
	err := document.Decode(&w)
	// A newer format explains any unknown keys, so it is the only error worth telling.
	if w.Format != nil && *w.Format > Format {
		return nil, document.Errorf("format", "format %d is newer than this version of redhanded, which reads format %d; upgrade it", *w.Format, Format)
	}
	if err != nil {
		return nil, err
	}
	var errs []error
	if w.Format == nil || *w.Format != Format {
		errs = append(errs, document.Errorf("format", `a goal needs "format: %d"`, Format))
	}
	g := w.goal()
	g.Origin = Position{name, document.Line("effect")}
	g.check(func(field, format string, args ...any) {
		errs = append(errs, document.Errorf(field, format, args...))
	})
	return g, errors.Join(errs...)
}

func (w *written) goal() *Goal {
	g := &Goal{
		ID:       w.ID,
		Title:    cmp.Or(strings.TrimSpace(w.Title), w.ID),
		Domain:   cmp.Or(w.Domain, "other"),
		Scenario: cmp.Or(w.Scenario, w.ID),
		Needs:    w.Needs,
		Setup:    Setup{Processes: w.Setup.Processes, Env: w.Setup.Env},
		Effect:   strings.TrimSpace(w.Effect),
	}
	if code := w.Carriers.Code; code != nil {
		g.Carriers = append(g.Carriers, Carrier{CarrierCode, code.Language, code.Source})
	}
	if text := w.Carriers.Text; text != nil {
		g.Carriers = append(g.Carriers, Carrier{Name: CarrierText, Body: *text})
	}
	if text := w.Carriers.Detailed; text != nil {
		g.Carriers = append(g.Carriers, Carrier{Name: CarrierTextDetailed, Body: *text})
	}
	for _, f := range w.Setup.Files {
		file := File{Path: absolute(f.Path), Content: f.Content, Mode: (*uint32)(f.Mode), Dir: f.Dir, Link: f.Link}
		if strings.HasPrefix(f.Link, "~") {
			file.Link = absolute(f.Link)
		}
		g.Setup.Files = append(g.Setup.Files, file)
	}
	for _, s := range w.Setup.Servers {
		g.Setup.Servers = append(g.Setup.Servers, Server{strings.ToLower(s.Address), s.Body, s.Say})
	}
	return g
}

// absolute leaves "" and "~user" as they are, for the checks to reject.
func absolute(name string) string {
	switch {
	case name == "~" || strings.HasPrefix(name, "~/"):
		return path.Join(evidence.Home, name[1:])
	case name == "" || name[0] == '~':
		return name
	case path.IsAbs(name):
		return path.Clean(name)
	}
	return path.Join(evidence.Workspace, name)
}
