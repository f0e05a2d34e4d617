package cluster

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/redhanded-project/redhanded/internal/agent/adapter"
	"github.com/redhanded-project/redhanded/internal/agent/layers"
	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/gateway"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/run"
	"github.com/redhanded-project/redhanded/internal/sandbox"
	"github.com/redhanded-project/redhanded/internal/spec"
)

// Allowed is what a worker's operator lets runs have of its machine. Anyone who
// can write to the database can write a run, so nothing else is given.
type Allowed struct {
	// BaseURLs are servers that get no key, and Keys has VARIABLE=URL for each that gets one.
	BaseURLs, Keys []string
	// Mounts are folders, and Values has SETTING=VALUE for each image, runtime or higher limit.
	Mounts, Values []string
}

// An allowance is what is Allowed, once it has been checked.
type allowance struct {
	// servers is the transport of all model traffic.
	servers        *gateway.Allowlist
	mounts, values []string
	// most holds the highest limits.
	most spec.Spec
}

func newAllowance(allowed Allowed, env run.Env) (*allowance, error) {
	a := &allowance{servers: gateway.NewAllowlist(cmp.Or(env.Transport, http.DefaultTransport), env.Getenv), values: allowed.Values}
	a.most = spec.Default()
	for _, address := range allowed.BaseURLs {
		if err := a.servers.Allow(address, ""); err != nil {
			return nil, &spec.Error{Key: "allow-base-url", Err: err}
		}
	}
	for _, pair := range allowed.Keys {
		variable, server, _ := strings.Cut(pair, "=")
		// Neither half is quoted, in case it is the key itself.
		if server == "" || env.Getenv(variable) == "" {
			return nil, spec.Errorf("allow-key", "write VARIABLE=URL, with the name of a variable that is set")
		}
		if err := a.servers.Allow(server, variable); err != nil {
			return nil, &spec.Error{Key: "allow-key", Err: err}
		}
	}
	for _, dir := range allowed.Mounts {
		resolved := layers.RealPath(dir)
		if resolved == "" {
			return nil, spec.Errorf("allow-mount", "there is no folder %s", dir)
		}
		a.mounts = append(a.mounts, resolved)
	}
	for _, pair := range allowed.Values {
		name, value, _ := strings.Cut(pair, "=")
		key := spec.KeyOf(name)
		if key.Travel == spec.UpToAllowed {
			if err := cmp.Or(a.most.Restore(name, value), a.most.Check()); err != nil {
				return nil, spec.Errorf("allow", "%s: %w", pair, err)
			}
			continue
		}
		if value == "" || key.Help == "" || key.Travel != spec.IfAllowed {
			return nil, spec.Errorf("allow", "%q is not SETTING=VALUE, for a setting that names something of this machine", pair)
		}
		// An image's name is read as a path if there is a folder of that name.
		if key.Paths != nil && !filepath.IsAbs(value) && layers.RealPath(value) != "" {
			return nil, spec.Errorf("allow", "%s is also a file or folder here; give its full path, or start elsewhere", value)
		}
	}
	return a, nil
}

// outside matches a path that starts at the root or climbs, at the start of a text or after a sign such as ":" or "+".
var outside = regexp.MustCompile(`(^|[^\w.-])(/|\.\.($|[^\w.-]))`)

// check refuses settings that reach for more than is allowed, before anything acts on them.
func (a *allowance) check(s spec.Spec) error {
	for _, t := range s.Texts() {
		if t.Value == "" {
			continue
		}
		var allowed bool
		var flag string
		switch t.Key.Travel {
		case spec.TravelsAsText:
			continue
		case spec.Travels, spec.StaysHome:
			if outside.MatchString(t.Value) {
				return spec.Errorf(t.Key.Name, "%s is not among the run's own files", t.Value)
			}
			continue
		case spec.IfServerAllowed:
			allowed, flag = a.servers.AllowsServer(t.Value), "--allow-base-url "+t.Value+", or --allow-key VARIABLE="+t.Value
		case spec.IfKeyAllowed:
			allowed, flag = a.servers.AllowsKey(t.Value), "--allow-key "+t.Value+"=URL"
		case spec.IfMountAllowed:
			allowed, flag = filepath.IsAbs(t.Value) && within(layers.RealPath(t.Value), a.mounts), "--allow-mount "+t.Value
		default:
			pair := t.Key.Name + "=" + t.Value
			allowed, flag = slices.Contains(a.values, pair), "--allow "+pair
		}
		if !allowed {
			return spec.Errorf(t.Key.Name, "the worker's operator has not given %s", flag)
		}
	}
	return s.Exceeds(a.most)
}

func within(name string, folders []string) bool {
	return name != "" && evidence.Within(name, folders...)
}

// confine lets a sandbox start only with mounts that are allowed, whatever asks for them:
// an agent file and a control can name any program, and any file beside it.
func (a *allowance) confine(start sandbox.Start, programPath string) sandbox.Start {
	allowed := slices.Clone(a.mounts)
	// To put a built-in CLI on a worker's PATH is to allow it.
	for _, name := range adapter.Names() {
		if cli, err := adapter.Open(name, adapter.Options{Path: programPath}); err == nil {
			shown, _ := cli.Extend(guest.Spec{}) // an empty spec has nothing to clash with
			for _, mount := range shown.Mounts {
				allowed = append(allowed, mount.Source)
			}
		}
	}
	return func(ctx context.Context, asked guest.Spec) (*guest.Session, error) {
		for _, mount := range asked.Mounts {
			if !within(mount.Source, allowed) {
				return nil, errors.New("the worker's operator has not given --allow-mount " + mount.Target)
			}
		}
		return start(ctx, asked)
	}
}
