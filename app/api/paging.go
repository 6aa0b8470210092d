package api

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
)

// Paging is the part of an input that picks a page. Huma reads only exported embedded types.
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

// page is a part of a list.
type page[Item any] struct {
	Items []Item `json:"items" nullable:"false" doc:"Empty at the end of the list."`
	Next  string `json:"next" doc:"Pass it as after for the following page."`
}

// pageOf takes Next from the last item.
func pageOf[Item any, Cursor fmt.Stringer](items []Item, cursorOf func(*Item) Cursor) page[Item] {
	if len(items) == 0 {
		return page[Item]{Items: []Item{}}
	}
	return page[Item]{Items: items, Next: cursorOf(&items[len(items)-1]).String()}
}

// pageWithin pages a short list that is read whole and in order. passed spots the items up to the cursor.
func pageWithin[Item any, Cursor fmt.Stringer](all []Item, limit int, cursorOf func(*Item) Cursor, passed func(Cursor) bool) page[Item] {
	rest := slices.DeleteFunc(all, func(item Item) bool { return passed(cursorOf(&item)) })
	return pageOf(rest[:min(len(rest), limit)], cursorOf)
}

func pageByID[Item, Kind any](all []Item, paging Paging, idOf func(*Item) ident.ID[Kind]) (page[Item], error) {
	after, err := cursor[ident.ID[Kind]](paging.After)
	return pageWithin(all, paging.Limit, idOf, func(id ident.ID[Kind]) bool { return id <= after }), err
}

func pageByPlace[Item any](all []Item, paging Paging, placeOf func(*Item) place) page[Item] {
	slices.SortFunc(all, func(a, b Item) int { return cmp.Compare(placeOf(&a), placeOf(&b)) })
	return pageWithin(all, paging.Limit, placeOf, func(at place) bool { return at <= place(paging.After) })
}

// place is the cursor of a list that no id puts in order. It stays good when its item is deleted.
type place string

func (p place) String() string { return string(p) }

func placeAt(made time.Time, id string) place {
	return place(fmt.Sprintf("%015d.%s", made.UnixMilli(), id))
}
