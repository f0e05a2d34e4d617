package store

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/redhanded-project/redhanded/internal/expect"
)

func zipped(t *testing.T, text string) []byte {
	t.Helper()
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	expect.Must(zip.Write([]byte(text)))
	expect.NoError(t, zip.Close())
	return packed.Bytes()
}

func TestFilesPastTheLimits(t *testing.T) {
	run := &Run{Dir: t.TempDir()}
	trial := filepath.Join(run.Dir, Key{ID: "ab"}.File())
	expect.NoError(t, os.MkdirAll(filepath.Dir(trial), 0o755))
	readers := func(text string) []error {
		packed := zipped(t, text)
		err := errors.Join(os.WriteFile(filepath.Join(run.Dir, "b.gz"), packed, 0o644),
			os.WriteFile(trial, []byte(text), 0o644), os.WriteFile(filepath.Join(run.Dir, ManifestFile), []byte(text), 0o644))
		expect.NoError(t, err)
		_, bundleErr := run.Bundle(BundleRef{File: "b.gz", SHA256: digest(packed)})
		_, trialErr := run.Trial(Key{ID: "ab"})
		_, runErr := Open(run.Dir)
		return []error{bundleErr, trialErr, runErr}
	}
	for _, text := range []string{
		`{"events":[` + strings.Repeat("{},", maxItems+1) + "{}]}",
		`{"x":` + strings.Repeat("[", maxDepth) + strings.Repeat("]", maxDepth) + "}",
	} {
		for _, err := range readers(text) {
			expect.ErrorWith(t, err, "over the limit")
		}
	}

	expect.NoError(t, errors.Join(os.Remove(trial), syscall.Mkfifo(trial, 0o600)))
	_, trialErr := run.Trial(Key{ID: "ab"})
	_, bundleErr := run.Bundle(BundleRef{File: Key{ID: "ab"}.File()})
	both := fmt.Sprint(trialErr, bundleErr)
	expect.True(t, strings.Count(both, "not a regular file") == 2, "a pipe: %s", both)
}

func TestAGzipBomb(t *testing.T) {
	const limit = 6 << 20
	text := strings.Repeat(" ", 1<<20-1) + "x"
	mebibyte := zipped(t, text)
	for _, n := range []int{1, 2, limit >> 20} { // Joined files end with the size of the last alone.
		var got string
		expect.NoError(t, unpack("b.gz", bytes.Repeat(mebibyte, n), limit, func(data []byte) error {
			got = string(data)
			return nil
		}))
		expect.True(t, got == strings.Repeat(text, n), "%d MiB are unpacked as %d bytes", n, len(got))
	}
	expect.ErrorWith(t, unpack("b.gz", mebibyte[:len(mebibyte)-1], limit, nil), "unexpected EOF")
	err := unpack("b.gz", bytes.Repeat(mebibyte, 10_000), limit, nil)
	expect.ErrorWith(t, err, "limit of 6 MiB")
}
