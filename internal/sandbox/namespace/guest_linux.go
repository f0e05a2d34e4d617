package namespace

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"github.com/redhanded-project/redhanded/internal/guest"
)

// RunIfGuest never returns if this process was started as part of a sandbox.
// Every program that calls Start, test binaries too, must call it first thing.
func RunIfGuest() {
	guest.RunIfInit()
	if os.Getenv(guest.RoleVariable) != roleGuest || os.Getpid() != 1 || os.Getppid() != 0 || os.Args[0] != "redhanded-guest" {
		return
	}
	// Whatever the host left open without close-on-exec stops here.
	err := unix.CloseRange(programFD, ^uint(0)>>32, unix.CLOSE_RANGE_CLOEXEC)
	if err == nil {
		err = unix.SetNonblock(0, true)
	}
	if err == nil {
		err = guest.Serve(os.NewFile(0, "link"), isolate)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}
