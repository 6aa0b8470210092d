package store

import (
	"database/sql"
	"errors"

	"gorm.io/gorm"
)

const (
	RolledUpLinkClicks = rolledUpLinkClicks
	SweepStep          = sweepStep
	BatchesPerSweep    = batchesPerSweep
	SegmentLinks       = segmentLinks
)

// Writer lets a test make states that would take days or millions of calls.
func (s *Store) Writer() *gorm.DB { return s.writer }

// ReadPool holds the connections that reports use.
func (s *Store) ReadPool() *sql.DB { return s.pools.read }

// Watch passes each statement to see once it has run, with its values written out.
func (s *Store) Watch(see func(statement string)) (err error) {
	for _, db := range []*gorm.DB{s.reader, s.express, s.writer} {
		watch := func(db *gorm.DB) {
			if !db.DryRun {
				see(db.Explain(db.Statement.SQL.String(), db.Statement.Vars...))
			}
		}
		on := db.Callback()
		err = errors.Join(err, on.Query().Register("watch", watch), on.Row().Register("watch", watch),
			on.Raw().Register("watch", watch), on.Delete().Register("watch", watch))
	}
	return err
}
