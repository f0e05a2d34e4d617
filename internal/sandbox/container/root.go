package container

import (
	"archive/tar"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/client"

	"github.com/redhanded-project/redhanded/internal/image"
	"github.com/redhanded-project/redhanded/internal/sandbox"
)

// A container's root holds these beside the programs. The guest leaves that root, so no agent sees them.
const (
	programPath = "/redhanded/redhanded"
	mountsDir   = "/redhanded/mounts"
	// underlaysDir is a volume, which takes its mode from here.
	underlaysDir = "/redhanded/underlays"
)

// repository is the name of our images in the engine. A tag is a digest of the guest and the programs.
const repository = "localhost/redhanded-sandbox"

// hostBinds mounts those of the host's folders of programs that are no links, and the loader's cache.
func hostBinds() (binds []bind) {
	for _, name := range sandbox.HostFolders {
		if info, err := os.Lstat(name); err == nil && info.IsDir() {
			binds = append(binds, bind{Source: name, Target: name})
		}
	}
	if info, err := os.Stat(image.LoaderCache); err == nil && info.Mode().IsRegular() {
		binds = append(binds, bind{Source: image.LoaderCache, Target: image.LoaderCache})
	}
	return binds
}

// provideRoot returns the id of the engine's image with the guest in it. With
// no img, that has only the places where the host's programs will be mounted.
func (e *Engine) provideRoot(ctx context.Context, program string, img *image.Image) (string, error) {
	guest, err := os.ReadFile(program)
	if err != nil {
		return "", err
	}
	frame := []tar.Header{}
	for _, dir := range []string{"/tmp", "/redhanded", mountsDir} {
		frame = append(frame, tar.Header{Typeflag: tar.TypeDir, Name: dir[1:] + "/", Mode: 0o755})
	}
	frame = append(frame, tar.Header{Typeflag: tar.TypeDir, Name: underlaysDir[1:] + "/", Mode: 0o777})
	hash := sha256.New()
	if img != nil {
		fmt.Fprintln(hash, img.Digest)
	} else {
		for _, name := range sandbox.HostFolders {
			if target, err := os.Readlink(name); err == nil {
				frame = append(frame, tar.Header{Typeflag: tar.TypeSymlink, Name: name[1:], Linkname: target, Mode: 0o777})
				fmt.Fprintln(hash, name, target)
			}
		}
	}
	hash.Write(guest)
	name := fmt.Sprintf("%s:%.16x", repository, hash.Sum(nil))

	found, err := e.api.ImageInspect(ctx, name)
	if !errdefs.IsNotFound(err) {
		return found.ID, err
	}
	content, w := io.Pipe()
	defer content.Close()
	go func() { w.CloseWithError(writeRoot(ctx, w, img, frame, guest)) }()
	source := client.ImageImportSource{Source: content, SourceName: "-"}
	progress, err := e.api.ImageImport(ctx, source, name, client.ImageImportOptions{})
	if err != nil {
		return "", err
	}
	defer progress.Close()
	for messages := json.NewDecoder(progress); messages.More(); {
		var message struct{ ErrorDetail struct{ Message string } }
		if err := messages.Decode(&message); err != nil {
			return "", err
		}
		if message.ErrorDetail.Message != "" {
			return "", errors.New(message.ErrorDetail.Message)
		}
	}
	found, err = e.api.ImageInspect(ctx, name)
	return found.ID, err
}

func writeRoot(ctx context.Context, w io.Writer, img *image.Image, frame []tar.Header, guest []byte) error {
	out := tar.NewWriter(w)
	if img != nil {
		err := img.EachEntry(ctx, func(header *tar.Header, content io.Reader) error {
			if err := out.WriteHeader(header); err != nil {
				return err
			}
			_, err := io.Copy(out, content)
			return err
		})
		if err != nil {
			return err
		}
	}
	for _, header := range append(frame, tar.Header{Name: programPath[1:], Mode: 0o555, Size: int64(len(guest))}) {
		if err := out.WriteHeader(&header); err != nil {
			return err
		}
	}
	_, err := out.Write(guest)
	return errors.Join(err, out.Close())
}
