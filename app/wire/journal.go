package wire

import (
	"context"
	"errors"
	"fmt"
	"time"

	"signpost/domain/analytics/visit"
	"signpost/infra/journal"
)

const lastDrainTimeout = 45 * time.Second

func (s *serving) openJournal() (err error) {
	s.journal, err = journal.Open(s.JournalDir(), s.Stores.Instance().DatabaseID, s.Config.JournalMaxBytes, s.Log)
	if err != nil {
		return fmt.Errorf("the journal in SIGNPOST_DATA_DIR cannot be opened: %w", err)
	}
	journal.WarnOfOthers(s.JournalDir(), s.Stores.Instance().DatabaseID, s.Log)
	s.drainer = visit.NewDrainer(s.journal, s.Stores.Visits, s.Log)
	if err := s.drainer.Check(s); err != nil {
		return errors.Join(fmt.Errorf("the journal in SIGNPOST_DATA_DIR cannot be used: %w", err), s.journal.Close())
	}
	return nil
}

// closeJournal does not fail if the database is away, since nothing is lost by that.
func (s *serving) closeJournal() error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s), lastDrainTimeout)
	defer cancel()
	if err := s.drainer.Drain(ctx); err != nil {
		s.Log.Warn("some visits stay in the journal until this data directory is served again", "error", err)
	}
	return s.journal.Close()
}
