package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"signpost/migrations"
)

type versionCommand struct{}

func (versionCommand) Run() error {
	_, err := fmt.Printf("signpost %s (schema %d, %s, %s/%s)\n", release(), migrations.Latest(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}

// release is what Go stamps into a build: the commit's tag, else its time and hash, and "(devel)" outside git.
func release() string {
	info, _ := debug.ReadBuildInfo() // every build of a module has it
	return info.Main.Version
}
