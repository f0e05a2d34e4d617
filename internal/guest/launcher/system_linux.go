package launcher

import (
	"errors"
	"io"

	"golang.org/x/sys/unix"
)

// This file stands in for the little that init would take from os and fmt.

// failed says what an error came from. It passes nil on.
func failed(what string, err error) error {
	if err == nil {
		return nil
	}
	return errors.New(what + ": " + err.Error())
}

// A descriptor is an open file that blocks.
type descriptor int

func (d descriptor) Read(data []byte) (int, error) {
	for {
		switch n, err := unix.Read(int(d), data); {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return 0, err
		case n == 0:
			return 0, io.EOF
		default:
			return n, nil
		}
	}
}

func (d descriptor) Write(data []byte) (written int, err error) {
	for written < len(data) {
		n, err := unix.Write(int(d), data[written:])
		if err != nil && !errors.Is(err, unix.EINTR) {
			return written, err
		}
		written += max(n, 0)
	}
	return written, nil
}

func closeFDs(fds ...int) {
	for _, fd := range fds {
		_ = unix.Close(fd)
	}
}

// writeFile makes a file read-only if it is new.
func writeFile(name, content string) error {
	fd, err := unix.Open(name, unix.O_WRONLY|unix.O_CREAT|unix.O_CLOEXEC, 0o444)
	if err == nil {
		_, err = descriptor(fd).Write([]byte(content))
		closeFDs(fd)
	}
	return failed("write "+name, err)
}
