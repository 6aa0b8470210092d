package cli

import "signpost/app/wire"

type serveCommand struct{}

func (serveCommand) Run(proc wire.Process) error {
	for _, warning := range proc.Config.Warnings {
		proc.Log.Warn(warning)
	}
	return wire.WithDataDirLocked(proc, func() error { return wire.WithProduct(proc, wire.Serve) })
}
