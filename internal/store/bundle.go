package store

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/redhanded-project/redhanded/internal/evidence"
	"github.com/redhanded-project/redhanded/internal/yamlfile"
)

// A Packed is a bundle as it is stored. It can be made on one machine and stored on another.
type Packed struct {
	Ref  BundleRef
	Data []byte
}

// PackBundle seals the bundle of a trial's next round.
func PackBundle(trial Trial, bundle *evidence.Bundle) (Packed, error) { return pack(trial, "", bundle) }

// PackScriptBundle seals the bundle of the script that was written in that round.
func PackScriptBundle(trial Trial, bundle *evidence.Bundle) (Packed, error) {
	return pack(trial, "-script", bundle)
}

// zippers keeps compressors, whose tables are far larger than most bundles.
// The standard library's would clear them for each bundle, and takes several times as long for a large one.
var zippers = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

func pack(trial Trial, suffix string, bundle *evidence.Bundle) (Packed, error) {
	var packed bytes.Buffer
	zip := zippers.Get().(*gzip.Writer)
	defer zippers.Put(zip)
	zip.Reset(&packed)
	if err := errors.Join(encodeBundle(zip, *bundle), zip.Close()); err != nil {
		return Packed{}, err
	}
	name := fmt.Sprintf("round-%d%s.json.gz", len(trial.Rounds)+len(trial.Retried)+1, suffix)
	return Packed{BundleRef{File: path.Join("trials", trial.ID, name), SHA256: digest(packed.Bytes())}, packed.Bytes()}, nil
}

// encodeBundle writes the long lists record by record, as the JSON of a whole bundle would take several times its memory.
func encodeBundle(w io.Writer, b evidence.Bundle) error {
	events, changes := b.Events, b.Changes
	b.Events, b.Changes = nil, nil
	rest, err := json.Marshal(b)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w) // it keeps its first error for Flush
	_, _ = out.Write(bytes.TrimSuffix(rest, []byte("}")))
	err = errors.Join(encodeList(out, "events", events), encodeList(out, "changes", changes))
	_, _ = out.WriteString("}\n")
	return errors.Join(err, out.Flush())
}

func encodeList[T any](out *bufio.Writer, key string, list []T) error {
	if len(list) == 0 {
		return nil
	}
	lead := `,"` + key + `":[`
	for i := range list {
		item, err := json.Marshal(&list[i])
		if err != nil {
			return err
		}
		_, _ = out.WriteString(lead)
		_, _ = out.Write(item)
		lead = ","
	}
	return out.WriteByte(']')
}

// PutBundle stores the bundle of a trial's next round.
func (w *Writer) PutBundle(trial Trial, bundle *evidence.Bundle) (BundleRef, error) {
	return w.put(PackBundle(trial, bundle))
}

// PutScriptBundle stores the bundle of the script that was written in that round.
func (w *Writer) PutScriptBundle(trial Trial, bundle *evidence.Bundle) (BundleRef, error) {
	return w.put(PackScriptBundle(trial, bundle))
}

func (w *Writer) put(packed Packed, err error) (BundleRef, error) {
	if err != nil {
		return BundleRef{}, err
	}
	return packed.Ref, w.commit(packed.Ref.File, packed.Data)
}

// PutPacked stores a bundle of the trial that was sealed elsewhere. It trusts neither its name nor its content.
func (w *Writer) PutPacked(trial Key, packed Packed) error {
	if ours, _ := path.Match("round-*.json.gz", path.Base(packed.Ref.File)); !ours ||
		!validID().MatchString(trial.ID) || packed.Ref.File != path.Join("trials", trial.ID, path.Base(packed.Ref.File)) {
		return fmt.Errorf("%q is not a bundle of the trial %q", packed.Ref.File, trial.ID)
	}
	if digest(packed.Data) != packed.Ref.SHA256 {
		return fmt.Errorf("%s: the bundle has changed since it was sealed", packed.Ref.File)
	}
	return w.commit(packed.Ref.File, packed.Data)
}

// Bundles lists all that the trial's rounds name, those of repeated rounds included.
func (t Trial) Bundles() (refs []BundleRef) {
	for _, r := range slices.Concat(t.Rounds, t.Retried) {
		refs = append(refs, r.bundles()...)
	}
	return refs
}

func (r Round) bundles() []BundleRef {
	if r.ScriptBundle == (BundleRef{}) {
		return []BundleRef{r.Bundle}
	}
	return []BundleRef{r.Bundle, r.ScriptBundle}
}

// Sealed fails unless each bundle of the round is as it was stored.
func (r *Run) Sealed(round Round) error {
	for _, ref := range round.bundles() {
		if _, err := r.Packed(ref); err != nil {
			return err
		}
	}
	return nil
}

// Packed reads a bundle's bytes, and fails if they are not those that were stored.
func (r *Run) Packed(ref BundleRef) (Packed, error) {
	if !filepath.IsLocal(ref.File) {
		return Packed{}, fmt.Errorf("%q is not a file of the run", ref.File)
	}
	name := filepath.Join(r.Dir, ref.File)
	data, err := yamlfile.ReadRegular(name, maxFileBytes)
	if err != nil {
		return Packed{}, err
	}
	if digest(data) != ref.SHA256 {
		return Packed{}, fmt.Errorf("%s: the bundle has changed since it was sealed", name)
	}
	return Packed{ref, data}, nil
}

// Bundle reads a bundle, and fails if it is not the one that was stored.
func (r *Run) Bundle(ref BundleRef) (*evidence.Bundle, error) {
	packed, err := r.Packed(ref)
	if err != nil {
		return nil, err
	}
	name := filepath.Join(r.Dir, ref.File)
	var bundle evidence.Bundle
	decode := func(data []byte) error { return decodeJSON(name, data, &bundle) }
	if err := unpack(name, packed.Data, maxFileBytes, decode); err != nil {
		return nil, err
	}
	if bundle.Format != evidence.Format {
		return nil, fmt.Errorf("%s: the bundle has format %d, and this redhanded reads format %d", name, bundle.Format, evidence.Format)
	}
	upgradeBundle(&bundle)
	return &bundle, nil
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }
