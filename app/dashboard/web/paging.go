package web

import "signpost/domain/base/fault"

// CutPage takes a list that was read with a limit of size+1, which shows whether another page follows.
// If one does, last is the item that it starts after; otherwise last is zero.
func CutPage[Item any](items []Item, size int) (page []Item, last Item) {
	if len(items) <= size {
		return items, last
	}
	return items[:size], items[size-1]
}

// IfFound turns a NotFound fault into nil.
func IfFound[Thing any](thing Thing, err error) (*Thing, error) {
	if fault.Is(err, fault.NotFound) {
		return nil, nil
	}
	return &thing, err
}
