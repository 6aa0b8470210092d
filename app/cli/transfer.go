package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"signpost/domain/transfer"
	"signpost/infra/spool"
	"signpost/infra/xlsx"
)

type transferCommands struct {
	Import importCommand `cmd:"" help:"Import links from a CSV, XLSX, JSON or JSON Lines file."`
}

type transferParts struct {
	transfers *transfer.Service
}

func (s *serving) wireTransfer() error {
	folder := spool.Folder(filepath.Join(s.config.DataDir, "imports"))
	if err := folder.Reset(); err != nil {
		return fmt.Errorf("SIGNPOST_DATA_DIR has no room for imports: %w", err)
	}
	s.transfers = s.newTransfers(folder)
	s.api.MountTransfer(s.transfers)
	s.tasks.every(time.Hour, "sweeping imports", s.store.SweepImports)
	s.tasks.add(func(ctx context.Context) {
		<-ctx.Done()
		s.transfers.Stop()
	})
	return nil
}

func (p *product) newTransfers(folder spool.Folder) *transfer.Service {
	return transfer.NewService(p.store, p.links, p.directory, folder, xlsx.Opener(string(folder)), p.log)
}
