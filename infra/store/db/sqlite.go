package db

import (
	"context"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"signpost/migrations"

	"github.com/gofrs/flock"
	gormsqlite "gorm.io/driver/sqlite"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
	modernc "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

const (
	// SQLiteFile is in the data directory.
	SQLiteFile        = "signpost.db"
	sqliteBusyTimeout = "busy_timeout(30000)"
	sqliteReaders     = 8
	sqliteLookUps     = 4
	// sqliteRowsPerInsert spreads the driver's cost for a statement, without a statement that is slow to compile.
	sqliteRowsPerInsert = 64
)

type sqlite struct {
	dir string
}

// connect keeps one connection for writing, so that writers queue here instead of spinning on SQLite's lock.
func (d sqlite) connect() (p pools, err error) {
	if err := os.MkdirAll(d.dir, 0o700); err != nil {
		return p, err
	}
	// synchronous(FULL) because the journal's records are deleted once a commit returns.
	// secure_delete so that a destroyed salt does not linger in a free page.
	// The driver rounds each cached page up to twice its size, so this cache takes 20 MB.
	writing, err := d.source("journal_mode(WAL)", "synchronous(FULL)", "foreign_keys(ON)", "secure_delete(FAST)",
		"temp_store(MEMORY)", "cache_size(-10000)", "wal_autocheckpoint(24000)", "journal_size_limit(167772160)")
	if err != nil {
		return p, err
	}
	reading, err := d.source("query_only(ON)")
	if err != nil {
		return p, err
	}
	// Every commit empties a reader's cache, so one for look-ups need only hold the tops of the indexes.
	lookingUp, err := d.source("query_only(ON)", "cache_size(-400)")
	if err != nil {
		return p, err
	}
	// The statements of lists and reports are seldom the same twice.
	if p.read, err = sql.Open("sqlite", reading); err != nil {
		return p, err
	}
	p.write, p.lookUp = sql.OpenDB(sqliteConnector{writing}), sql.OpenDB(sqliteConnector{lookingUp})
	for pool, connections := range map[*sql.DB]int{p.write: 1, p.read: sqliteReaders, p.lookUp: sqliteLookUps} {
		pool.SetMaxOpenConns(connections)
		pool.SetMaxIdleConns(connections)
	}
	return p, nil
}

func (d sqlite) source(pragmas ...string) (string, error) {
	path, err := filepath.Abs(filepath.Join(d.dir, SQLiteFile))
	settings := url.Values{"_txlock": {"immediate"}, "_pragma": append([]string{sqliteBusyTimeout}, pragmas...)}
	return (&url.URL{Scheme: "file", Path: path, RawQuery: settings.Encode()}).String(), err
}

func (sqlite) begin(*gorm.DB) error {
	return nil
}

// emptyLog makes every write wait, so it gives up on a long reader, such as a backup, after a second.
func (sqlite) emptyLog(writer *gorm.DB) error {
	return writer.Connection(func(db *gorm.DB) error {
		var busy, pages, copied int
		err := db.Exec("PRAGMA busy_timeout(1000)").Error
		if err == nil {
			err = db.Raw("PRAGMA wal_checkpoint(TRUNCATE)").Row().Scan(&busy, &pages, &copied)
		}
		if err == nil && busy != 0 {
			err = errors.New("a reader is using the write-ahead log")
		}
		return errors.Join(err, db.WithContext(context.Background()).Exec("PRAGMA "+sqliteBusyTimeout).Error)
	})
}

func (sqlite) gorm(pool *sql.DB) gorm.Dialector {
	return gormsqlite.New(gormsqlite.Config{DriverName: "sqlite", Conn: pool})
}

// Migrate takes a file lock, since a command may start at the same moment as the server.
func (d sqlite) migrate(ctx context.Context, target migrations.Target, version int64) error {
	// goose keeps one connection to itself while a migration in Go uses another.
	target.DB.SetMaxOpenConns(2)
	defer target.DB.SetMaxOpenConns(1)
	target.Folder = d.dir
	return migrateUp(ctx, target, version, func() (func() error, error) {
		lock := flock.New(filepath.Join(d.dir, "migrate.lock"))
		_, err := lock.TryLockContext(ctx, 20*time.Millisecond)
		return lock.Unlock, err
	})
}

func (sqlite) unavailable(err error) bool {
	const primaryCode = 0xff
	failure, ok := errors.AsType[*modernc.Error](err)
	return ok && slices.Contains([]int{codes.SQLITE_BUSY, codes.SQLITE_FULL, codes.SQLITE_IOERR}, failure.Code()&primaryCode)
}

func (sqlite) in(column string, ids []int64) clause.Expr {
	return gorm.Expr(column+" IN (SELECT value FROM json_each(?))", "["+joinNumbers(ids)+"]")
}

func (sqlite) inTexts(column string, values []string) clause.Expr {
	return gorm.Expr(column+" IN (SELECT value FROM json_each(?))", JSONList(values))
}

func (sqlite) inBytes(column string, values [][]byte) clause.Expr {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = hex.EncodeToString(value)
	}
	return gorm.Expr(column+" IN (SELECT unhex(value) FROM json_each(?))", JSONList(texts))
}

// JSONList writes texts as a JSON array.
func JSONList(texts []string) string {
	encoded, _ := json.Marshal(texts) // strings always encode
	return string(encoded)
}

func (sqlite) insert(t *Tx, rows *Rows) (returned []int64, err error) {
	whole := rows.count - rows.count%sqliteRowsPerInsert
	if returned, err = sqliteInsertRange(t, rows, 0, whole, sqliteRowsPerInsert); err != nil {
		return nil, err
	}
	rest, err := sqliteInsertRange(t, rows, whole, rows.count, 1)
	return append(returned, rest...), err
}

// sqliteInsertRange inserts the rows from one index to another, step at a time, with one prepared statement.
func sqliteInsertRange(t *Tx, rows *Rows, from, to, step int) (returned []int64, err error) {
	if from == to {
		return nil, nil
	}
	ctx := t.Statement.Context
	tuple := ",(?" + strings.Repeat(",?", len(rows.columns)-1) + ")"
	// OR FAIL spares SQLite a journal for undoing each statement. A failure rolls back the whole transaction anyway.
	statement, err := t.Statement.ConnPool.PrepareContext(ctx, rows.sql("INSERT OR FAIL", "VALUES "+strings.Repeat(tuple, step)[1:]))
	if err != nil {
		return nil, err
	}
	defer statement.Close()

	arguments := make([]any, 0, step*len(rows.columns))
	for ; from < to; from += step {
		arguments = arguments[:0]
		for row := from; row < from+step; row++ {
			for i := range rows.columns {
				arguments = append(arguments, rows.columns[i].at(row))
			}
		}
		if strings.Contains(rows.tail, "RETURNING") {
			returned, err = appendNumbers(returned, func() (*sql.Rows, error) { return statement.QueryContext(ctx, arguments...) })
		} else {
			_, err = statement.ExecContext(ctx, arguments...) // a query would start a goroutine
		}
		if err != nil {
			return nil, err
		}
	}
	return returned, nil
}
