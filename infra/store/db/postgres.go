package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"signpost/migrations"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3/lock"
	gormpostgres "gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

const (
	postgresReaders = 8
	postgresLookUps = 6
	postgresWriters = 6
	// postgresRowsPerInsert keeps a statement small, since the driver holds several copies of it.
	postgresRowsPerInsert = 2048
	planLifetime          = 500 * time.Millisecond
)

type postgres struct {
	url           string
	noIdleTimeout bool
	// pooled is set behind a pooler such as PgBouncer, where each transaction may get another session.
	pooled bool
}

func (d *postgres) connect() (pools, error) {
	config, err := pgx.ParseConfig(d.url)
	if err != nil {
		return pools{}, err
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 5 * time.Second
	}
	if d.pooled, err = isPooled(config); err != nil {
		return pools{}, err
	}
	modeIsChosen := strings.Contains(d.url, "default_query_exec_mode=")
	open := func(connections int, mode pgx.QueryExecMode, options ...stdlib.OptionOpenDB) *sql.DB {
		if !modeIsChosen {
			config.DefaultQueryExecMode = mode
		}
		pool := stdlib.OpenDB(*config, options...)
		pool.SetMaxOpenConns(connections)
		pool.SetMaxIdleConns(connections)
		pool.SetConnMaxIdleTime(5 * time.Minute)
		return pool
	}
	p := pools{read: open(postgresReaders, pgx.QueryExecModeCacheDescribe)}
	if d.pooled {
		p.lookUp, p.write = open(postgresLookUps, pgx.QueryExecModeCacheDescribe), open(postgresWriters, pgx.QueryExecModeCacheDescribe)
		return p, nil
	}
	// Reports and lists are planned for their own values. Planning a look-up takes longer than running it,
	// and writes run one at a time, so planning each would hold up all the others.
	p.lookUp = open(postgresLookUps, pgx.QueryExecModeCacheStatement, stdlib.OptionResetSession(dropOldPlans))
	p.write = open(postgresWriters, pgx.QueryExecModeCacheStatement,
		stdlib.OptionAfterConnect(d.limitSilence), stdlib.OptionResetSession(dropOldPlans))
	return p, nil
}

// isPooled knows a pooler by the process id that it announces, which is not that of the session behind it.
func isPooled(config *pgx.ConnConfig) (bool, error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return false, err
	}
	defer conn.Close(ctx)
	var session uint32
	err = conn.QueryRow(ctx, "SELECT pg_backend_pid()", pgx.QueryExecModeSimpleProtocol).Scan(&session)
	return session != conn.PgConn().PID(), err
}

// dropOldPlans keeps a plan that was made for a nearly empty table, which is a full scan, from outliving the table's growth.
func dropOldPlans(ctx context.Context, conn *pgx.Conn) error {
	const key = "plansSince"
	notes := conn.PgConn().CustomData()
	if since, _ := notes[key].(time.Time); time.Since(since) < planLifetime {
		return nil
	}
	notes[key] = time.Now()
	if _, err := conn.Exec(ctx, "DISCARD PLANS"); err != nil {
		return driver.ErrBadConn // database/sql ignores any other error, and would use the connection
	}
	return nil
}

// limitSilence has the database end a transaction whose process is frozen or cut off, since its locks stop
// every other replica. A limit that the operator has set stays. It is no start-up parameter, which poolers refuse.
func (d postgres) limitSilence(ctx context.Context, conn *pgx.Conn) error {
	if d.noIdleTimeout {
		return nil
	}
	_, err := conn.Exec(ctx, fmt.Sprintf(limitSilenceSQL, "FALSE"))
	return err
}

// limitSilenceSQL takes whether the limit is for the transaction alone.
const limitSilenceSQL = `
	SELECT set_config('idle_in_transaction_session_timeout', '15s', %s)
	WHERE current_setting('idle_in_transaction_session_timeout') = '0'`

// begin is limitSilence for a session that is lent for one transaction.
func (d postgres) begin(db *gorm.DB) error {
	if !d.pooled || d.noIdleTimeout {
		return nil
	}
	return db.Exec(fmt.Sprintf(limitSilenceSQL, "TRUE")).Error
}

func (postgres) emptyLog(*gorm.DB) error {
	return nil
}

func (postgres) gorm(pool *sql.DB) gorm.Dialector {
	return gormpostgres.New(gormpostgres.Config{Conn: pool})
}

// Migrate takes an advisory lock, so that replicas that start together migrate once. A transaction
// of its own holds the lock, since behind a pooler no session can.
func (postgres) migrate(ctx context.Context, target migrations.Target, version int64) error {
	target.Postgres = true
	return migrateUp(ctx, target, version, func() (func() error, error) {
		holder, err := target.DB.BeginTx(ctx, nil)
		if err != nil {
			return nil, err
		}
		_, err = holder.ExecContext(ctx, fmt.Sprintf(
			"SET LOCAL idle_in_transaction_session_timeout = 0; SELECT pg_advisory_xact_lock(%d)", lock.DefaultLockID))
		if err != nil {
			return nil, errors.Join(err, holder.Rollback())
		}
		return holder.Rollback, nil
	})
}

func (postgres) unavailable(err error) bool {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		const connection, resources, shutdown, silentTooLong = "08", "53", "57", "25P03"
		return refusal.Code == silentTooLong || slices.Contains([]string{connection, resources, shutdown}, refusal.Code[:2])
	}
	_, network := errors.AsType[net.Error](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	return network || connecting || errors.Is(err, driver.ErrBadConn) || errors.Is(err, io.ErrUnexpectedEOF) || pgconn.SafeToRetry(err)
}

func (postgres) in(column string, ids []int64) clause.Expr {
	return gorm.Expr(column+" = ANY(CAST(? AS bigint[]))", "{"+joinNumbers(ids)+"}")
}

func (postgres) inTexts(column string, values []string) clause.Expr {
	return anyOf(column, values)
}

func (postgres) inBytes(column string, values [][]byte) clause.Expr {
	return anyOf(column, values)
}

// anyOf wraps the values in a struct, since GORM would spread a slice over as many parameters.
func anyOf[Value any](column string, values []Value) clause.Expr {
	dimensions := []pgtype.ArrayDimension{{Length: int32(len(values)), LowerBound: 1}}
	return gorm.Expr(column+" = ANY(?)", pgtype.Array[Value]{Elements: values, Dims: dimensions, Valid: true})
}

// Insert sends each column as one array, so the statement is the same for any number of rows.
// In the select list unnest streams its rows, and is about as fast as COPY; after FROM it stores them first.
func (postgres) insert(t *Tx, rows *Rows) (returned []int64, err error) {
	sources := make([]string, len(rows.columns))
	for i, column := range rows.columns {
		sources[i] = fmt.Sprintf("unnest($%d::%s[])", i+1, column.postgresType)
	}
	statement := rows.sql("INSERT", "SELECT "+strings.Join(sources, ", "))
	for from := 0; from < rows.count && err == nil; from += postgresRowsPerInsert {
		var arguments []any
		for _, column := range rows.columns {
			arguments = append(arguments, column.between(from, min(from+postgresRowsPerInsert, rows.count)))
		}
		returned, err = appendNumbers(returned, func() (*sql.Rows, error) {
			return t.Statement.ConnPool.QueryContext(t.Statement.Context, statement, arguments...)
		})
	}
	return returned, err
}
