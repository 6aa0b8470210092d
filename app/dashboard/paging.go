package dashboard

// cutPage takes a list that was read with a limit of size+1, which shows whether another page follows.
// If one does, last is the item that it starts after; otherwise last is zero.
func cutPage[Item any](items []Item, size int) (page []Item, last Item) {
	if len(items) <= size {
		return items, last
	}
	return items[:size], items[size-1]
}
