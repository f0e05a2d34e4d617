package containertest

// Serve is Start for a program that is no test, such as the benchmark. It needs
// podman, runc and root. The function ends the engine, and removes its storage.
func Serve() (*Podman, func() error, error) {
	p, err := start("runc")
	if err != nil {
		return nil, nil, err
	}
	return p, p.stop, nil
}
