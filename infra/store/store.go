// Package store keeps everything in SQLite or PostgreSQL, through GORM. It implements the domain's
// store interfaces, and checks no permissions.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/logger"

	"signpost/domain/analytics/visit"
	"signpost/domain/base/change"
	"signpost/domain/base/fault"
	"signpost/migrations"
)

// Options say where the data is.
type Options struct {
	// DatabaseURL is a postgres:// URL, or empty for a SQLite file in DataDir.
	DatabaseURL string
	DataDir     string
	// FetchPreviews queues a fetch for each new link that wants one.
	FetchPreviews bool
	// Log gets the progress of a long migration. It may be nil.
	Log *slog.Logger
	// patient lets a transaction wait for its input for any time.
	patient bool
	// Restoring keeps the ids of a restored database where its backup left them, for the visits in the backup's journal.
	// Those then get the ids under which receivers may have had them.
	Restoring bool
}

// Store is safe for concurrent use, also beside other processes on the same database.
type Store struct {
	dialect                 dialect
	pools                   pools
	reader, express, writer *gorm.DB
	options                 Options
	instance                Instance
	feed                    feed
	// logEmptiedOn is the last day on which the copies of destroyed salts were removed.
	logEmptiedOn atomic.Int64
}

// pools keep kinds of work from using up each other's connections.
type pools struct {
	read, write *sql.DB
	// express is for the reads that clicks depend on. Each is a look-up by key, so none waits behind a report.
	express *sql.DB
}

// dialect is all that differs between the two databases.
type dialect interface {
	connect() (pools, error)
	gorm(pool *sql.DB) gorm.Dialector
	// migrate applies the migrations up to a version.
	migrate(ctx context.Context, target migrations.Target, version int64) error
	// unavailable reports whether an error is the database's state rather than the statement's fault.
	unavailable(err error) bool
	// in and its like are conditions that take any number of values as one parameter, so that one plan serves all.
	in(column string, ids []int64) clause.Expr
	inTexts(column string, values []string) clause.Expr
	inBytes(column string, values [][]byte) clause.Expr
	insert(t *tx, rows *bulk) (returned []int64, err error)
	// destroySalts deletes those from before a day, and emptyLog removes the copies that the database has kept.
	destroySalts(db *gorm.DB, before visit.Day) error
	emptyLog(writer *gorm.DB) error
	// begin prepares a write transaction.
	begin(db *gorm.DB) error
	catalogue
}

// Open connects, and brings the schema up to date.
func Open(ctx context.Context, options Options) (*Store, error) {
	return open(options, func(s *Store) error {
		return inOrder(
			func() error { return s.migrate(ctx, migrations.Latest()) },
			s.startSessions,
			func() error { return s.checkCompatible(ctx) },
			func() error { return s.loadInstance(ctx) },
			func() error { return s.startFeed(ctx) },
			func() error {
				if options.Restoring {
					return nil
				}
				return s.skipUsedIDs(ctx)
			},
		)
	})
}

func open(options Options, prepare func(*Store) error) (_ *Store, err error) {
	s := &Store{options: options, dialect: sqlite{dir: options.DataDir}}
	if options.DatabaseURL != "" {
		s.dialect = &postgres{url: options.DatabaseURL, patient: options.patient}
	}
	if s.pools, err = s.dialect.connect(); err != nil {
		return nil, err
	}
	if err := prepare(s); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Store) migrate(ctx context.Context, version int64) error {
	return s.dialect.migrate(ctx, migrations.Target{DB: s.pools.write, Log: cmp.Or(s.options.Log, slog.New(slog.DiscardHandler))}, version)
}

func (s *Store) startSessions() (err error) {
	if s.reader, err = s.session(s.pools.read); err != nil {
		return err
	}
	if s.express, err = s.session(s.pools.express); err != nil {
		return err
	}
	s.writer, err = s.session(s.pools.write)
	return err
}

func (s *Store) session(pool *sql.DB) (*gorm.DB, error) {
	db, err := gorm.Open(translator{Dialector: s.dialect.gorm(pool), store: s}, &gorm.Config{
		// GORM's log would show a statement's values, and those include secrets.
		Logger:                 logger.Discard,
		TranslateError:         true,
		SkipDefaultTransaction: true,
	})
	if err != nil {
		return nil, err
	}
	// The query behind Rows and Scan is the one whose error GORM does not translate.
	return db, db.Callback().Row().After("gorm:row").Register("translate", func(db *gorm.DB) { db.Error = s.translate(db.Error) })
}

// Close ends every connection.
func (s *Store) Close() error {
	return errors.Join(s.pools.read.Close(), s.pools.express.Close(), s.pools.write.Close())
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error {
	return s.lookUp(ctx).Exec("SELECT 1").Error
}

func (s *Store) read(ctx context.Context) *gorm.DB {
	return s.reader.WithContext(ctx)
}

// lookUp is read on the express connections.
func (s *Store) lookUp(ctx context.Context) *gorm.DB {
	return s.express.WithContext(ctx)
}

// tx is a write transaction.
type tx struct {
	*gorm.DB
	store   *Store
	changes []change.Change
	// shared are the changes that other processes must hear of too.
	shared []change.Change
	// linkEvents are queued last, so that a long transaction does not hold the queue's lock.
	linkEvents eventsByEndpoint
}

// write runs work in a transaction, and then tells this process's caches what it changed.
func (s *Store) write(ctx context.Context, work func(*tx) error) error {
	t := &tx{store: s, linkEvents: eventsByEndpoint{}}
	err := s.writer.WithContext(ctx).Transaction(func(db *gorm.DB) error {
		t.DB = db
		return inOrder(func() error { return s.dialect.begin(db) }, func() error { return work(t) }, func() error { return t.queueEvents(t.linkEvents) }, t.shareChanges)
	})
	if err == nil {
		_, _ = s.feed.tell(ctx, t.changes) // a listener that fails hears again from PollChanges
	}
	return err
}

// advance adds to a counter and returns its new value. The counter's row stays locked until the
// transaction ends, so advancing it by 0 waits for this transaction's turn.
//
// Against deadlocks, a transaction takes the locks that it needs in this order: its workspace's row, and
// then the counters links, rollups, visits, texts, link_events, parcels and changes.
func (t *tx) advance(counter string, by int) (value int64, err error) {
	err = t.Raw("UPDATE counters SET value = value + ? WHERE name = ? RETURNING value", by, counter).Scan(&value).Error
	return value, err
}

// translator lets GORM pass every error through Store.translate.
type translator struct {
	gorm.Dialector
	store *Store
}

func (t translator) Translate(err error) error {
	return t.store.translate(err)
}

func (s *Store) translate(err error) error {
	if err != nil && fault.As(err) == nil && (errors.Is(err, context.DeadlineExceeded) || s.dialect.unavailable(err)) {
		return fmt.Errorf("%w: %w", fault.New(fault.Unavailable, "the database is not available; try again shortly"), err)
	}
	return err
}

// millis is a time as it is stored. The zero time is 0.
type millis int64

func millisOf(at time.Time) millis {
	if at.IsZero() {
		return 0
	}
	return millis(at.UnixMilli())
}

func nowMillis() millis {
	return millisOf(time.Now())
}

func (m millis) time() time.Time {
	if m == 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(m)).UTC()
}

// inOrder runs steps until one fails.
func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
