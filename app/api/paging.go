package api

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
)

// Paging is the part of an input that picks a page.
type Paging struct {
	After string `query:"after" doc:"The next of the page before."`
	Limit int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
}

// cursor reads an after that is an id.
func cursor[ID ~int64](after string) (ID, error) {
	if after == "" {
		return 0, nil
	}
	id, err := strconv.ParseInt(after, 10, 64)
	if err != nil || id < 0 {
		return 0, fault.Field("after", "is not a cursor that a page gave as next")
	}
	return ID(id), nil
}

// timeCursor is the cursor of a list that is sorted by time, not by id. It stays valid when its item is deleted.
func timeCursor(made time.Time, id string) string {
	return fmt.Sprintf("%015d.%s", made.UnixMilli(), id)
}

// page is a part of a list.
type page[Item any] struct {
	Items []Item `json:"items" nullable:"false" doc:"Empty at the end of the list."`
	Next  string `json:"next" doc:"Pass it as after for the following page."`
}

// pageOf takes Next from the last item.
func pageOf[Item any](items []Item, cursorOf func(Item) string) page[Item] {
	if len(items) == 0 {
		return page[Item]{Items: []Item{}}
	}
	return page[Item]{Items: items, Next: cursorOf(items[len(items)-1])}
}

// pageWithin pages a short list that is read whole and in order. seen reports the items up to the cursor.
func pageWithin[Item any](all []Item, limit int, cursorOf func(Item) string, seen func(Item) bool) page[Item] {
	rest := slices.DeleteFunc(all, seen)
	return pageOf(rest[:min(len(rest), limit)], cursorOf)
}

// paged makes a handler of a use case that returns the items after an id.
func paged[Item any, ID ~int64](
	list func(ctx context.Context, actor account.Actor, after ID, limit int) ([]Item, error), cursorOf func(Item) string,
) func(caller, *Paging) (*body[page[Item]], error) {
	return func(call caller, input *Paging) (*body[page[Item]], error) {
		after, err := cursor[ID](input.After)
		if err != nil {
			return nil, err
		}
		items, err := list(call, call.Actor, after, input.Limit)
		return answer(pageOf(items, cursorOf), err)
	}
}

// pagedByID is paged for a use case that returns the whole of a short list, in the order of its ids.
func pagedByID[Item, Kind any](
	list func(context.Context, account.Actor) ([]Item, error), idOf func(Item) ident.ID[Kind],
) func(caller, *Paging) (*body[page[Item]], error) {
	return func(call caller, input *Paging) (*body[page[Item]], error) {
		all, listErr := list(call, call.Actor)
		after, afterErr := cursor[ident.ID[Kind]](input.After)
		cursorOf := func(item Item) string { return idOf(item).String() }
		seen := func(item Item) bool { return idOf(item) <= after }
		return answer(pageWithin(all, input.Limit, cursorOf, seen), cmp.Or(listErr, afterErr))
	}
}

// pagedByCursor is pagedByID for a list in any order. It sorts the list by its cursors.
func pagedByCursor[Item any](
	list func(context.Context, account.Actor) ([]Item, error), cursorOf func(Item) string,
) func(caller, *Paging) (*body[page[Item]], error) {
	return func(call caller, input *Paging) (*body[page[Item]], error) {
		all, err := list(call, call.Actor)
		slices.SortFunc(all, func(a, b Item) int { return cmp.Compare(cursorOf(a), cursorOf(b)) })
		seen := func(item Item) bool { return cursorOf(item) <= input.After }
		return answer(pageWithin(all, input.Limit, cursorOf, seen), err)
	}
}
