package store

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

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
	gormpostgres "gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

const (
	postgresReaders = 10
	postgresWriters = 6
)

type postgres struct {
	url string
}

// connect keeps two pools, so that writers waiting for their turn never use up the connections that clicks need.
func (d postgres) connect() (reader, writer *sql.DB, err error) {
	config, err := pgx.ParseConfig(d.url)
	if err != nil {
		return nil, nil, err
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 5 * time.Second
	}
	// A prepared statement keeps the plan made while its table was nearly empty, which is a full scan,
	// until autovacuum comes by. Planning each time costs far less.
	config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	open := func(connections int) *sql.DB {
		pool := stdlib.OpenDB(*config)
		pool.SetMaxOpenConns(connections)
		pool.SetMaxIdleConns(connections)
		pool.SetConnMaxIdleTime(5 * time.Minute)
		return pool
	}
	return open(postgresReaders), open(postgresWriters), nil
}

func (postgres) gorm(pool *sql.DB) gorm.Dialector {
	return gormpostgres.New(gormpostgres.Config{Conn: pool})
}

// migrate takes an advisory lock, so that replicas that start together migrate once.
func (postgres) migrate(ctx context.Context, pool *sql.DB, version int64) error {
	const retrySeconds, retries = 1, 3600
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(retrySeconds, retries))
	if err != nil {
		return err
	}
	return migrateUp(ctx, pool, version, goose.DialectPostgres, "postgres", goose.WithSessionLocker(locker))
}

func (postgres) unavailable(err error) bool {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		const connection, resources, shutdown = "08", "53", "57"
		return slices.Contains([]string{connection, resources, shutdown}, refusal.Code[:2])
	}
	_, network := errors.AsType[net.Error](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	return network || connecting || errors.Is(err, driver.ErrBadConn) || errors.Is(err, io.ErrUnexpectedEOF) || pgconn.SafeToRetry(err)
}

func (postgres) in(column string, ids []int64) clause.Expr {
	return gorm.Expr(column+" = ANY(CAST(? AS bigint[]))", "{"+joinNumbers(ids)+"}")
}

// insert sends each column as one array, so the statement is the same for any number of rows, and worth
// preparing. In the select list unnest streams its rows, and is about as fast as COPY; after FROM it stores them first.
func (postgres) insert(t *tx, rows *bulk) ([]int64, error) {
	sources := make([]string, len(rows.columns))
	arguments := []any{pgx.QueryExecModeCacheStatement}
	for i, column := range rows.columns {
		sources[i], arguments = fmt.Sprintf("unnest($%d::%s[])", i+1, column.postgresType), append(arguments, column.all())
	}
	statement := rows.sql("INSERT", "SELECT "+strings.Join(sources, ", "))
	return appendNumbers(nil)(t.Statement.ConnPool.QueryContext(t.Statement.Context, statement, arguments...))
}
