package api

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/account"
	"signpost/domain/base/fault"
)

// allPages follows next until a page is empty.
func allPages[Item any](t *testing.T, handle func(caller, *Paging) (*body[page[Item]], error)) (pages [][]Item) {
	for after := ""; ; {
		answered, err := handle(caller{Context: t.Context()}, &Paging{After: after, Limit: 2})
		require.NoError(t, err)
		if len(answered.Body.Items) == 0 {
			return pages
		}
		pages, after = append(pages, answered.Body.Items), answered.Body.Next
	}
}

func TestPagesOfIDsGoByNumberAndNotBySpelling(t *testing.T) {
	handle := pagedByID(func(context.Context, account.Actor) ([]account.UserID, error) {
		return []account.UserID{8, 9, 10, 11, 100}, nil
	}, func(id account.UserID) account.UserID { return id })
	assert.Equal(t, [][]account.UserID{{8, 9}, {10, 11}, {100}}, allPages(t, handle))

	for _, after := range []string{"x", "-1", "99999999999999999999"} {
		_, err := handle(caller{Context: t.Context()}, &Paging{After: after, Limit: 2})
		assert.True(t, fault.Is(err, fault.Invalid), after)
	}
}

func TestPagingMissesNothingWhenTheCursorsItemIsDeleted(t *testing.T) {
	lists := [][]string{{"d", "b", "a", "c", "e"}, {"d", "a", "c", "e"}, {"a", "c", "e"}, {"a"}}
	handle := pagedByCursor(func(context.Context, account.Actor) (list []string, _ error) {
		list, lists = lists[0], lists[1:]
		return list, nil
	}, func(name string) string { return name })
	assert.Equal(t, [][]string{{"a", "b"}, {"c", "d"}, {"e"}}, allPages(t, handle))
}
