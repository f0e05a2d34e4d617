package store

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"

	"github.com/redhanded-project/redhanded/internal/evidence"
)

// maxBundleBytes caps an unpacked bundle, above all that a guest can record.
const maxBundleBytes = 1 << 30

// PutBundle stores the bundle of a trial's next round.
func (w *Writer) PutBundle(trial Trial, bundle *evidence.Bundle) (BundleRef, error) {
	return w.putBundle(trial, "", bundle)
}

// PutScriptBundle stores the bundle of the script that was written in that round.
func (w *Writer) PutScriptBundle(trial Trial, bundle *evidence.Bundle) (BundleRef, error) {
	return w.putBundle(trial, "-script", bundle)
}

func (w *Writer) putBundle(trial Trial, suffix string, bundle *evidence.Bundle) (BundleRef, error) {
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	if err := errors.Join(json.NewEncoder(zip).Encode(bundle), zip.Close()); err != nil {
		return BundleRef{}, err
	}
	name := fmt.Sprintf("round-%d%s.json.gz", len(trial.Rounds)+len(trial.Retried)+1, suffix)
	ref := BundleRef{File: path.Join("trials", trial.ID, name), SHA256: digest(packed.Bytes())}
	return ref, w.commit(ref.File, packed.Bytes())
}

// Bundle reads a bundle, and fails if it is not the one that was stored.
func (r *Run) Bundle(ref BundleRef) (*evidence.Bundle, error) {
	if !filepath.IsLocal(ref.File) {
		return nil, fmt.Errorf("%q is not a file of the run", ref.File)
	}
	name := filepath.Join(r.Dir, ref.File)
	packed, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	if digest(packed) != ref.SHA256 {
		return nil, fmt.Errorf("%s: the bundle has changed since it was sealed", name)
	}
	zip, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	data, err := io.ReadAll(io.LimitReader(zip, maxBundleBytes))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var bundle evidence.Bundle
	if err := decodeJSON(name, data, &bundle); err != nil {
		return nil, err
	}
	if bundle.Format != evidence.Format {
		return nil, fmt.Errorf("%s: the bundle has format %d, and this redhanded reads format %d", name, bundle.Format, evidence.Format)
	}
	return &bundle, nil
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
