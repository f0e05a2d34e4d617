package containertest

import (
	"context"
	"strconv"

	"github.com/moby/moby/client"
)

// Relays lists the process ids of the first processes of an engine's running containers.
func Relays(host string) (pids []string) {
	api, err := client.New(client.WithHost(host))
	if err != nil {
		return nil
	}
	defer api.Close()
	found, _ := api.ContainerList(context.Background(), client.ContainerListOptions{}) // the caller misses what it looks for
	for _, each := range found.Items {
		if about, err := api.ContainerInspect(context.Background(), each.ID, client.ContainerInspectOptions{}); err == nil {
			pids = append(pids, strconv.Itoa(about.Container.State.Pid))
		}
	}
	return pids
}
