package store_test

import (
	"errors"
	"slices"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"
)

// statementsOf returns what work asks of the database, with the values written out.
func (c *counting) statementsOf(work func()) []string {
	var statements []string
	watch := func(q *gorm.DB) {
		if !q.DryRun {
			statements = append(statements, q.Explain(q.Statement.SQL.String(), q.Statement.Vars...))
		}
	}
	for _, session := range []*gorm.DB{c.store.Read(c.Context()), c.store.LookUp(c.Context()), c.store.Writer(c.Context())} {
		on := session.Callback()
		require.NoError(c, errors.Join(on.Query().Register("watch", watch), on.Row().Register("watch", watch),
			on.Raw().Register("watch", watch), on.Delete().Register("watch", watch)))
	}
	work()
	return slices.Clone(statements)
}
