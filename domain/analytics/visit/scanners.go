package visit

import (
	"cmp"
	"slices"
	"time"

	"signpost/domain/account"
	"signpost/domain/link"
)

// A mail scanner opens every link of a message at once, with a browser's user agent. A person rarely gets
// to a fourth link this fast.
const (
	BurstWindow = 5 * time.Second
	burstLinks  = 4
)

// Burst is the reason given for a click that was one of several by its visitor, on different links, within BurstWindow.
const Burst = "burst"

// Click is what tells a mail scanner's click from a person's.
type Click struct {
	ID          ID
	WorkspaceID account.WorkspaceID
	Address
	Visitor int64
	// At is in milliseconds.
	At int64
}

// Address is one short URL. A pattern's link has one for each of its values.
type Address struct {
	LinkID link.ID
	Params Params
}

// InBursts returns the ids of the clicks that are part of a burst. It reorders the clicks.
func InBursts(clicks []Click) (ids []ID) {
	slices.SortFunc(clicks, func(a, b Click) int {
		return cmp.Or(cmp.Compare(a.Visitor, b.Visitor), cmp.Compare(a.WorkspaceID, b.WorkspaceID), cmp.Compare(a.At, b.At))
	})
	// The window is clicks[start:end+1], and those before marked are in ids already.
	start, marked, inWindow := 0, 0, map[Address]int{}
	for end, last := range clicks {
		for ; !last.closeAfter(clicks[start]); start++ {
			if inWindow[clicks[start].Address]--; inWindow[clicks[start].Address] == 0 {
				delete(inWindow, clicks[start].Address)
			}
		}
		if inWindow[last.Address]++; len(inWindow) < burstLinks {
			continue
		}
		for marked = max(marked, start); marked <= end; marked++ {
			ids = append(ids, clicks[marked].ID)
		}
	}
	return ids
}

func (c Click) closeAfter(earlier Click) bool {
	return c.Visitor == earlier.Visitor && c.WorkspaceID == earlier.WorkspaceID && c.At-earlier.At <= BurstWindow.Milliseconds()
}
