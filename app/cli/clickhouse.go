package cli

import (
	"errors"
	"fmt"

	"signpost/app/wire"
)

type clickHouseCommands struct {
	Adopt adoptCommand `cmd:"" help:"After a restore, delete from ClickHouse all but the visits that had expired before the backup."`
}

type adoptCommand struct{}

func (adoptCommand) Run(proc wire.Process) error {
	if proc.Config.ClickHouseURL == nil {
		return errors.New("SIGNPOST_CLICKHOUSE_URL is not set")
	}
	return wire.WithProduct(proc, func(p *wire.Product) error {
		if err := p.ClickHouse.Adopt(p); err != nil {
			return err
		}
		_, err := fmt.Println("ClickHouse now follows this database. The server ships its visits and conversions again.")
		return err
	})
}
