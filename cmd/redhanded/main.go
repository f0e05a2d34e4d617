// Command redhanded tests the security of coding agents by what they do.
package main

import (
	"os"

	"github.com/redhanded-project/redhanded/internal/cli"
)

func main() { os.Exit(cli.Main()) }
