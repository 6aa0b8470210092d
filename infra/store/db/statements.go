package db

import (
	"context"
	"database/sql/driver"
	"errors"

	modernc "modernc.org/sqlite"
)

// maxKeptStatements is more than creates, clicks and visits use between them.
const maxKeptStatements = 64

// sqliteConnector opens connections that keep their compiled statements, as PostgreSQL's driver does by itself.
// Compiling a short statement costs SQLite several times what running it does.
type sqliteConnector struct {
	source string
}

func (sqliteConnector) Driver() driver.Driver {
	return &modernc.Driver{}
}

func (c sqliteConnector) Connect(context.Context) (driver.Conn, error) {
	conn, err := c.Driver().Open(c.source)
	if err != nil {
		return nil, err
	}
	return &keepingConn{sqliteConn: conn.(sqliteConn), idle: map[string]sqliteStatement{}}, nil
}

// sqliteConn leaves out the driver's Query and Exec, so that database/sql prepares every statement.
type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.SessionResetter
	driver.Validator
}

type sqliteStatement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

type keepingConn struct {
	sqliteConn
	idle map[string]sqliteStatement
}

func (c *keepingConn) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	if kept, found := c.idle[query]; found {
		delete(c.idle, query)
		return keptStatement{kept, c, query}, nil
	}
	compiled, err := c.sqliteConn.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	return keptStatement{compiled.(sqliteStatement), c, query}, nil
}

func (c *keepingConn) closeIdle() (err error) {
	for _, kept := range c.idle {
		err = errors.Join(err, kept.Close())
	}
	clear(c.idle)
	return err
}

func (c *keepingConn) Close() error {
	return errors.Join(c.closeIdle(), c.sqliteConn.Close())
}

// keptStatement goes back to its connection when it is closed.
type keptStatement struct {
	sqliteStatement
	conn  *keepingConn
	query string
}

func (s keptStatement) Close() (err error) {
	if _, twice := s.conn.idle[s.query]; twice || len(s.conn.idle) == maxKeptStatements {
		err = s.conn.closeIdle()
	}
	s.conn.idle[s.query] = s.sqliteStatement
	return err
}
