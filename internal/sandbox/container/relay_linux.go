package container

import (
	"bufio"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/redhanded-project/redhanded/internal/guest/underlay"
	"github.com/redhanded-project/redhanded/internal/sandbox/namespace"
)

// relay is the whole life of a container's first process. It returns its exit code.
func relay() int {
	if err := relayGuest(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

func unpack(dir string) error {
	if err := underlay.Unpack(hex.NewDecoder(bufio.NewReaderSize(os.Stdin, 1<<20)), dir); err != nil {
		return err
	}
	if err := namespace.SealWithin(dir); err != nil {
		return err
	}
	_, err := fmt.Print(unpacked)
	return err
}

func relayGuest() error {
	var config relayConfig
	if err := json.Unmarshal([]byte(os.Getenv(configVariable)), &config); err != nil {
		return fmt.Errorf("read the container's config: %w", err)
	}
	if config.Unpack != "" {
		return unpack(config.Unpack)
	}
	for _, each := range config.Binds {
		if !each.Identity.fits(each.Target) {
			return fmt.Errorf("the engine's %s is not the one that redhanded sees; use --image, and no --mount", each.Source)
		}
	}
	link, err := namespace.SpawnWithin(config.IsImage)
	if err != nil {
		return err
	}
	hostGone, guestGone := make(chan struct{}), make(chan struct{})
	go func() {
		input := hex.NewDecoder(os.Stdin)
		// If the guest has died, what it last sent must still get out.
		_, _ = io.Copy(ignoringErrors{link}, input)
		close(hostGone)
	}()
	go func() {
		_, _ = io.Copy(os.Stdout, link)
		close(guestGone)
	}()
	select {
	case <-hostGone:
		_ = link.Close() // it says only that the guest was killed
		return nil
	case <-guestGone:
		return link.Close()
	}
}
