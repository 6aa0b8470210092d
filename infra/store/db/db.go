// Package db is what the stores share: connections to SQLite or PostgreSQL through GORM, transactions,
// inserts of many rows, migrations, and the notices that keep caches true.
package db

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	"gorm.io/gorm/logger"

	"signpost/domain/account"
	"signpost/domain/base/change"
	"signpost/migrations"
)

// Options say where the data is.
type Options struct {
	// DatabaseURL is a postgres:// URL, or empty for a SQLite file in DataDir.
	DatabaseURL string
	DataDir     string
	// Log gets the progress of a long migration. It may be nil.
	Log *slog.Logger
	// NoIdleTimeout lets a transaction wait for its input for any time.
	NoIdleTimeout bool
}

// DB is safe for concurrent use, also beside other processes on the same database.
type DB struct {
	dialect                dialect
	pools                  pools
	reader, lookUp, writer *gorm.DB
	options                Options
	instance               Instance
	feed                   feed
}

// pools keep kinds of work from using up each other's connections.
type pools struct {
	read, write *sql.DB
	// lookUp is for the reads that clicks depend on. Each is a look-up by key, so none waits behind a report.
	lookUp *sql.DB
}

// dialect is all that differs between the two databases.
type dialect interface {
	connect() (pools, error)
	gorm(pool *sql.DB) gorm.Dialector
	// migrate applies the migrations up to a version.
	migrate(ctx context.Context, target migrations.Target, version int64) error
	// unavailable reports whether an error is the database's state rather than the statement's fault.
	unavailable(err error) bool
	in(column string, ids []int64) clause.Expr
	inTexts(column string, values []string) clause.Expr
	inBytes(column string, values [][]byte) clause.Expr
	insert(t *Tx, rows *Rows) (returned []int64, err error)
	emptyLog(writer *gorm.DB) error
	// begin prepares a write transaction.
	begin(db *gorm.DB) error
	catalogue
}

// Open connects, and brings the schema up to date.
func Open(ctx context.Context, options Options) (*DB, error) {
	return Connect(options, func(s *DB) error {
		return InOrder(
			func() error { return s.Migrate(ctx, migrations.Latest()) },
			s.StartSessions,
			func() error { return s.CheckCompatible(ctx) },
			func() error { return s.loadInstance(ctx) },
			func() error { return s.startFeed(ctx) },
		)
	})
}

// Connect is Open for a caller that prepares the database itself, with Migrate and StartSessions.
func Connect(options Options, prepare func(*DB) error) (_ *DB, err error) {
	s := &DB{options: options, dialect: sqlite{dir: options.DataDir}}
	if options.DatabaseURL != "" {
		s.dialect = &postgres{url: options.DatabaseURL, noIdleTimeout: options.NoIdleTimeout}
	}
	if s.pools, err = s.dialect.connect(); err != nil {
		return nil, err
	}
	if err := prepare(s); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Migrate applies the migrations up to a version.
func (s *DB) Migrate(ctx context.Context, version int64) error {
	return s.dialect.migrate(ctx, migrations.Target{DB: s.pools.write, Log: cmp.Or(s.options.Log, slog.New(slog.DiscardHandler))}, version)
}

// StartSessions makes the database ready for queries.
func (s *DB) StartSessions() (err error) {
	if s.reader, err = s.session(s.pools.read); err != nil {
		return err
	}
	if s.lookUp, err = s.session(s.pools.lookUp); err != nil {
		return err
	}
	s.writer, err = s.session(s.pools.write)
	return err
}

func (s *DB) session(pool *sql.DB) (*gorm.DB, error) {
	db, err := gorm.Open(translator{Dialector: s.dialect.gorm(pool), Conn: s}, &gorm.Config{
		// GORM's log would show a statement's values, and those include secrets.
		Logger:                 logger.Discard,
		TranslateError:         true,
		SkipDefaultTransaction: true,
	})
	if err != nil {
		return nil, err
	}
	// The query behind Rows and Scan is the one whose error GORM does not translate.
	return db, db.Callback().Row().After("gorm:row").Register("translate", func(db *gorm.DB) { db.Error = s.Translate(db.Error) })
}

// Close ends every connection.
func (s *DB) Close() error {
	return errors.Join(s.pools.read.Close(), s.pools.lookUp.Close(), s.pools.write.Close())
}

// Ping reports whether the database answers.
func (s *DB) Ping(ctx context.Context) error {
	return s.LookUp(ctx).Exec("SELECT 1").Error
}

// IsPostgres is for the few statements that differ between the databases.
func (s *DB) IsPostgres() bool {
	return s.options.DatabaseURL != ""
}

// EmptyLog removes the copies of deleted rows from SQLite's write-ahead log. It fails if a long read is using that.
func (s *DB) EmptyLog(ctx context.Context) error {
	return s.dialect.emptyLog(s.Writer(ctx))
}

// Checkpoint copies SQLite's write-ahead log into the database, while others go on writing. Otherwise the commit that
// fills the log does so, and they wait for it. That is also why a failure here does not matter.
func (s *DB) Checkpoint(ctx context.Context) {
	if !s.IsPostgres() {
		s.Read(ctx).Exec("PRAGMA wal_checkpoint(PASSIVE)")
	}
}

// Writer is for a write of one statement.
func (s *DB) Writer(ctx context.Context) *gorm.DB {
	return s.writer.WithContext(ctx)
}

// In is the condition that a column holds one of the ids. Like InTexts and InBytes it takes any number
// of values as one parameter, so that one plan serves all.
func (s *DB) In(column string, ids []int64) clause.Expr { return s.dialect.in(column, ids) }

// InTexts is In for texts.
func (s *DB) InTexts(column string, values []string) clause.Expr {
	return s.dialect.inTexts(column, values)
}

// InBytes is In for bytes.
func (s *DB) InBytes(column string, values [][]byte) clause.Expr {
	return s.dialect.inBytes(column, values)
}

// Read starts a query on the connections for lists and reports.
func (s *DB) Read(ctx context.Context) *gorm.DB {
	return s.reader.WithContext(ctx)
}

// LookUp starts a query on the connections that are reserved for clicks.
func (s *DB) LookUp(ctx context.Context) *gorm.DB {
	return s.lookUp.WithContext(ctx)
}

// Tx is a write transaction.
type Tx struct {
	*gorm.DB
	// Conn is the database, for its helpers. A query on it would be outside the transaction.
	Conn    *DB
	changes []change.Change
	// shared are the changes that other processes must hear of too.
	shared []change.Change
	last   []func() error
}

// BeforeCommit puts work off to the end, so that a long transaction does not hold the locks that it takes.
func (t *Tx) BeforeCommit(work func() error) {
	t.last = append(t.last, work)
}

// Write runs work in a transaction, and then tells this process's caches what it changed.
func (s *DB) Write(ctx context.Context, work func(*Tx) error) error {
	t := &Tx{Conn: s}
	err := s.writer.WithContext(ctx).Transaction(func(db *gorm.DB) error {
		t.DB = db.WithContext(s.forShortStatements(ctx)) // the transaction still ends with ctx
		return InOrder(
			func() error { return s.dialect.begin(db) },
			func() error { return work(t) },
			func() error { return InOrder(t.last...) },
			t.shareChanges,
		)
	})
	if errors.Is(err, sql.ErrTxDone) {
		return s.Translate(cmp.Or(ctx.Err(), err))
	}
	if err == nil {
		_, _ = s.feed.tell(ctx, t.changes) // a listener that fails hears again from PollChanges
	}
	return err
}

// forShortStatements removes cancellation on SQLite, whose driver starts a goroutine for each statement that can be cancelled.
func (s *DB) forShortStatements(ctx context.Context) context.Context {
	if s.IsPostgres() {
		return ctx
	}
	return context.WithoutCancel(ctx)
}

// Advance adds to a counter and returns its new value. The counter's row stays locked until the
// transaction ends, so advancing it by 0 takes it as a lock.
//
// Against deadlocks, a transaction takes the locks that it needs in this order: its workspace's row, and
// then the counters links, rollups, visits, texts, link_events, conversions, queued_batches and changes.
func (t *Tx) Advance(counter string, by int) (value int64, err error) {
	err = t.Raw("UPDATE counters SET value = value + ? WHERE name = ? RETURNING value", by, counter).Scan(&value).Error
	return value, err
}

// Millis is a time as it is stored. The zero time is 0.
type Millis int64

// MillisOf returns a time as it is stored.
func MillisOf(at time.Time) Millis {
	if at.IsZero() {
		return 0
	}
	return Millis(at.UnixMilli())
}

// NowMillis returns the present as it is stored.
func NowMillis() Millis {
	return MillisOf(time.Now())
}

// Time returns the time in UTC.
func (m Millis) Time() time.Time {
	if m == 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(m)).UTC()
}

// InOrder runs steps until one fails.
func InOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// AwaitLinks makes a transaction come wholly before or after any other that writes links or calls it.
func (t *Tx) AwaitLinks() error {
	_, err := t.Advance("links", 0)
	return err
}

// LockWorkspace serialises the transactions on one workspace, so that what one has counted holds when it writes.
// Unlike FOR UPDATE, this lock lets others go on inserting rows that refer to the workspace.
func (t *Tx) LockWorkspace(workspace account.WorkspaceID) error {
	return Found(t.Exec("UPDATE workspaces SET name = name WHERE id = ? AND NOT deleted", workspace), "workspace")
}
