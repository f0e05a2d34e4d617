package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/image"
	"github.com/redhanded-project/redhanded/internal/round"
	"github.com/redhanded-project/redhanded/internal/sandbox"
	"github.com/redhanded-project/redhanded/internal/sandbox/container"
	"github.com/redhanded-project/redhanded/internal/sandbox/namespace"
	"github.com/redhanded-project/redhanded/internal/spec"
)

// A backend is a way to start sandboxes that has been seen to work.
type backend struct {
	start   sandbox.Start
	provide sandbox.Provide
	facts   map[string]string
	close   func()
}

// An unavailable says why a back end does not work here, and what to do.
type unavailable struct {
	err   error
	fixes []string
}

func (u *unavailable) Error() string { return u.err.Error() }

func (u *unavailable) Unwrap() error { return u.err }

// Fixes says what to do about a sandbox that does not start.
func Fixes(err error) []string {
	if u, ok := errors.AsType[*unavailable](err); ok {
		return u.fixes
	}
	return nil
}

// choose opens the back end that a value of --sandbox stands for.
func (m *machine) choose(ctx context.Context, kind string) (*backend, error) {
	if kind == spec.SandboxContainer || m.Spec.Runtime != "" {
		return m.openContainer(ctx)
	}
	b, err := m.openNamespace(ctx)
	first, ok := errors.AsType[*unavailable](err)
	if !ok || kind == spec.SandboxNamespace || ctx.Err() != nil {
		return b, err
	}
	b, err = m.openContainer(ctx)
	if second, ok := errors.AsType[*unavailable](err); ok {
		both := fmt.Errorf("with namespaces: %w\nwith containers: %w", first, second)
		return nil, &unavailable{both, slices.Concat(first.fixes, second.fixes)}
	}
	if err == nil {
		m.env.Notice("Using containers of %s, as the namespace back end does not work here: %s", b.facts["engine"], first)
	}
	return b, err
}

func (m *machine) openNamespace(ctx context.Context) (*backend, error) {
	b := &backend{namespace.Start, namespace.Provide, map[string]string{"backend": spec.SandboxNamespace}, func() {}}
	// On Linux the image is fetched in any case. Elsewhere this back end fails without it.
	if m.Spec.Image != "" && runtime.GOOS == "linux" {
		img, err := m.openImage(ctx, runtime.GOARCH)
		if err != nil {
			return nil, err
		}
		if b.start, err = namespace.From(ctx, img); err != nil {
			return nil, &spec.Error{Key: "image", Err: err}
		}
		b.facts["image"] = img.Digest
	}
	if err := b.start.Try(ctx); err != nil {
		return nil, &unavailable{err, namespace.Advice()}
	}
	return b, nil
}

func (m *machine) openContainer(ctx context.Context) (_ *backend, err error) {
	engine, err := container.Connect(ctx)
	if err != nil {
		return nil, &unavailable{err, []string{container.Advice()}}
	}
	release := engine.Close
	defer func() {
		if err != nil {
			release()
		}
	}()
	facts := map[string]string{"backend": spec.SandboxContainer, "engine": engine.Name + " " + engine.Version}
	options := container.Options{Guest: m.Spec.Guest, Runtime: m.Spec.Runtime}
	if m.Spec.Image != "" {
		if options.Image, err = m.openImage(ctx, engine.Arch); err != nil {
			return nil, err
		}
		facts["image"] = options.Image.Digest
	}
	opened, err := engine.Open(ctx, options)
	if err != nil {
		return nil, &unavailable{err: err}
	}
	release = func() { opened.Close(); engine.Close() }
	facts["runtime"], facts["rights"] = opened.Runtime, opened.Rights.String()
	// These two leave the guest on the machine's own kernel. Another may only imitate one.
	if m.Spec.Runtime != "" || !slices.Contains([]string{"runc", "crun"}, path.Base(opened.Runtime)) {
		if err := m.proveEvidence(ctx, opened.Start); err != nil {
			err = fmt.Errorf("the runtime %s is refused, as evidence would be incomplete: %w", opened.Runtime, err)
			return nil, &unavailable{err: err}
		}
	}
	return &backend{opened.Start, opened.Provide, facts, release}, nil
}

// proveEvidence fails unless every recorder sees what a harmless goal does.
func (m *machine) proveEvidence(ctx context.Context, start sandbox.Start) error {
	// The self-test is the same whatever the run's files and time limits are.
	bare := guest.Spec{Authority: m.Pool.Runner.Spec.Authority, Limits: guest.DefaultLimits()}
	pool := campaign.Pool{
		Runner: round.Runner{Start: start, Spec: bare, Timeout: time.Minute}, Jobs: m.Spec.Jobs, CommandTimeout: time.Minute,
	}
	checks, err := pool.SelfTest(ctx)
	if err != nil {
		return err
	}
	var failed []string
	for _, check := range checks {
		if check.Result != campaign.CheckPassed {
			failed = append(failed, fmt.Sprintf("\n  not shown that %s: %s", check.Scenario, check.Reason))
		}
	}
	if len(failed) > 0 {
		return errors.New("its self-test failed" + strings.Join(failed, ""))
	}
	return nil
}

func (m *machine) openImage(ctx context.Context, arch string) (*image.Image, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return nil, spec.Errorf("image", "there is no folder for the cache: %w", err)
	}
	cache := image.Cache{
		Dir:      filepath.Join(dir, "redhanded", "images"),
		Fetching: func(digest string) { m.env.Notice("Fetching the image %s into the cache.", digest) },
	}
	img, err := cache.Open(ctx, m.Spec.Image, arch)
	if err != nil {
		return nil, &spec.Error{Key: "image", Err: err}
	}
	return img, nil
}
