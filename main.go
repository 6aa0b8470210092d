// Signpost is a self-hosted link platform. Run it with --help for its commands and settings.
package main

import (
	"os"

	"signpost/app/cli"
)

func main() {
	os.Exit(cli.Run(os.Args[1:]))
}
