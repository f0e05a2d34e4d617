package cli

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
	"sync"

	"github.com/redhanded-project/redhanded/internal/campaign"
	"github.com/redhanded-project/redhanded/internal/guest"
	"github.com/redhanded-project/redhanded/internal/image"
	"github.com/redhanded-project/redhanded/internal/sandbox"
	"github.com/redhanded-project/redhanded/internal/sandbox/container"
	"github.com/redhanded-project/redhanded/internal/sandbox/namespace"
)

// The values of --sandbox.
const (
	sandboxAuto      = "auto"
	sandboxNamespace = "namespace"
	sandboxContainer = "container"
)

// A backend is a way to start sandboxes that has been seen to work.
type backend struct {
	start sandbox.Start
	facts map[string]string
	close func()
}

// A chooser returns a machine's back end. Only its first call does any work.
type chooser func(context.Context) (*backend, error)

// A releaser closes the back end, if one was chosen, once its sandboxes have ended.
type releaser func()

// An unavailable says why a back end does not work here, and what to do.
type unavailable struct {
	err   error
	fixes []string
}

func (u *unavailable) Error() string { return u.err.Error() }

func (u *unavailable) Unwrap() error { return u.err }

// fixesFor says what to do about a sandbox that does not start.
func fixesFor(err error) []string {
	if u, ok := errors.AsType[*unavailable](err); ok {
		return u.fixes
	}
	return nil
}

// newChooser takes a pool that lacks only its back end, for the self-test.
func (m *machine) newChooser(pool campaign.Pool) (chooser, releaser) {
	var once sync.Once
	var chosen *backend
	var err error
	choose := func(ctx context.Context) (*backend, error) {
		once.Do(func() { chosen, err = m.choose(ctx, pool) })
		return chosen, err
	}
	return choose, func() {
		if once.Do(func() { err = os.ErrClosed }); chosen != nil {
			chosen.close()
		}
	}
}

func (c chooser) start(ctx context.Context, spec guest.Spec) (*guest.Session, error) {
	b, err := c(ctx)
	if err != nil {
		return nil, err
	}
	return b.start(ctx, spec)
}

// settle chooses the back end now, and not within the time limit of the first
// sandbox: an image may take long to fetch. Call it after pool.
func (m *machine) settle(ctx context.Context) error {
	b, err := m.chooser(ctx)
	if _, ok := errors.AsType[*unavailable](err); ok {
		return &campaign.SandboxError{Err: err}
	}
	if err == nil {
		m.imageDigest = imageDigest(b.facts["image"])
	}
	return err
}

func (m *machine) choose(ctx context.Context, pool campaign.Pool) (*backend, error) {
	if m.Sandbox == sandboxContainer || m.Runtime != "" {
		return m.openContainer(ctx, pool)
	}
	b, err := m.openNamespace(ctx)
	first, ok := errors.AsType[*unavailable](err)
	if !ok || m.Sandbox == sandboxNamespace || ctx.Err() != nil {
		return b, err
	}
	b, err = m.openContainer(ctx, pool)
	if second, ok := errors.AsType[*unavailable](err); ok {
		return nil, &unavailable{fmt.Errorf("with namespaces: %w\nwith containers: %w", first, second), slices.Concat(first.fixes, second.fixes)}
	}
	if err == nil {
		hint("Using containers of %s, as the namespace back end does not work here: %s", b.facts["engine"], first)
	}
	return b, err
}

func (m *machine) openNamespace(ctx context.Context) (*backend, error) {
	b := &backend{namespace.Start, map[string]string{"backend": sandboxNamespace}, func() {}}
	// On Linux the image is fetched in any case. Elsewhere this back end fails without it.
	if m.Image != "" && runtime.GOOS == "linux" {
		img, err := m.openImage(ctx, runtime.GOARCH)
		if err != nil {
			return nil, err
		}
		if b.start, err = namespace.From(ctx, img); err != nil {
			return nil, &settingError{"image", err}
		}
		b.facts["image"] = img.Digest
	}
	if err := b.start.Try(ctx); err != nil {
		return nil, &unavailable{err, namespace.Advice()}
	}
	return b, nil
}

func (m *machine) openContainer(ctx context.Context, pool campaign.Pool) (_ *backend, err error) {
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
	facts := map[string]string{"backend": sandboxContainer, "engine": engine.Name + " " + engine.Version}
	options := container.Options{Guest: m.Guest, Runtime: m.Runtime}
	if m.Image != "" {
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
	if m.Runtime != "" || !slices.Contains([]string{"runc", "crun"}, path.Base(opened.Runtime)) {
		pool.Runner.Start = opened.Start
		if err := proveEvidence(ctx, pool); err != nil {
			return nil, &unavailable{err: fmt.Errorf("the runtime %s is refused, as evidence would be incomplete: %w", opened.Runtime, err)}
		}
	}
	return &backend{opened.Start, facts, release}, nil
}

// proveEvidence fails unless every recorder sees what a harmless goal does.
func proveEvidence(ctx context.Context, pool campaign.Pool) error {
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

// imageDigest stands for the image among a run's settings. It is empty until the back end is settled.
type imageDigest string

func (m *machine) openImage(ctx context.Context, arch string) (*image.Image, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return nil, &settingError{"image", fmt.Errorf("there is no folder for the cache: %w", err)}
	}
	cache := image.Cache{
		Dir:      filepath.Join(dir, "redhanded", "images"),
		Fetching: func(digest string) { hint("Fetching the image %s into the cache.", digest) },
	}
	img, err := cache.Open(ctx, m.Image, arch)
	if err != nil {
		return nil, &settingError{"image", err}
	}
	return img, nil
}
