package link

import (
	"slices"

	"signpost/domain/account"
	"signpost/domain/domains"
)

// Quota bounds how many links are made.
type Quota interface {
	// Spend counts one new link, or returns a RateLimited fault.
	Spend(creator *account.Actor, on domains.ID) error
}

// withinQuota refuses the entries that are past the quota, and returns the others. It sees only those that
// need a new link, so a repeated request is free, and a file that is imported again gets further each time.
func withinQuota(quota Quota, entries []*Entry) []*Entry {
	if quota == nil {
		return entries
	}
	return slices.DeleteFunc(entries, func(entry *Entry) bool {
		entry.Refusal = quota.Spend(entry.Creator, entry.DomainID)
		return entry.Refusal != nil
	})
}
