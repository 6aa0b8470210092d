package link

import (
	"signpost/domain/account"
	"signpost/domain/domains"
)

// Quota bounds how many links are made.
type Quota interface {
	// Spend counts one new link, or returns a RateLimited fault.
	Spend(creator *account.Actor, on domains.ID) error
}

// spend reports whether the entry is within the quota, and refuses it otherwise. Only an entry that is about to get
// a link comes here, so a repeated request is free, and a file that is imported again gets further each time.
func (e *Entry) spend(quota Quota) bool {
	if quota != nil {
		e.Err = quota.Spend(e.Creator, e.DomainID)
	}
	return e.Err == nil
}
