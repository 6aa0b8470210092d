package cli

import "signpost/app/wire"

type serveCommand struct{}

func (serveCommand) Run(in wire.Process) error {
	for _, warning := range in.Config.Warnings {
		in.Log.Warn(warning)
	}
	return wire.WithDataDirLocked(in, func() error { return wire.WithProduct(in, wire.Serve) })
}
