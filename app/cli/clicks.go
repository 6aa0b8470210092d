package cli

import (
	"context"
	"fmt"
	"time"

	"signpost/domain/click"
	"signpost/domain/visit"
	"signpost/infra/journal"
)

const lastDrainTimeout = 45 * time.Second

// clickParts carry a click from its link to the store.
type clickParts struct {
	journal *journal.Journal
	drainer *visit.Drainer
	clicks  *click.Service
}

func (s *serving) openJournal() (err error) {
	s.journal, err = journal.Open(s.journalDir(), s.store.Instance().DatabaseID, s.config.JournalMaxBytes, s.log)
	if err != nil {
		return fmt.Errorf("the journal in SIGNPOST_DATA_DIR cannot be opened: %w", err)
	}
	s.drainer = visit.NewDrainer(s.journal, s.store, s.log)
	return nil
}

// closeJournal does not fail if the database is away, since nothing is lost by that.
func (s *serving) closeJournal() error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s), lastDrainTimeout)
	defer cancel()
	if err := s.drainer.Drain(ctx); err != nil {
		s.log.Warn("some visits stay in the journal until this data directory is served again", "error", err)
	}
	return s.journal.Close()
}

func (s *serving) wireClicks() error {
	salts, err := visit.NewSalts(s, s.store)
	if err != nil {
		return err
	}
	recorder := visit.NewRecorder(s.journal, s.log)
	s.clicks = click.NewService(click.Parts{
		Links: s.linkCache, Caps: s.store, Agents: s.agents, Recorder: recorder, Salts: salts,
		SplitKey: visit.Salt(s.store.Instance().SplitKey),
	})
	s.tasks.add(s.drainer.Run)
	s.tasks.every(5*time.Minute, "rotating salts", salts.Rotate)
	if kept := s.config.VisitRetention; kept > 0 {
		s.tasks.every(min(max(kept, time.Second), time.Minute), "expiring visits", func(ctx context.Context) error {
			return s.store.ExpireVisits(ctx, time.Now().Add(-kept))
		})
	}

	s.metrics.Counter("cache_hits_total", "Clicks whose link was in memory.", s.linkCache.Hits)
	s.metrics.Counter("cache_misses_total", "Clicks whose link had to be read.", s.linkCache.Misses)
	s.metrics.Gauge("cache_entries", "Keys in memory, unknown ones included.", s.linkCache.Size)
	s.metrics.Gauge("journal_backlog_bytes", "Visits in the journal that the database does not have yet.", s.journal.Backlog)
	s.metrics.Counter("journal_dropped_total", "Visits lost because the journal or its disk was full.", recorder.Dropped)
	return nil
}
