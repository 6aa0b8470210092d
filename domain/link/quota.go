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

// spendQuota reports whether the entry is within the quota, and refuses it otherwise. It is called only for an entry that is
// about to get a link, so a repeated request is free, and importing a file again gets further each time.
func (e *Entry) spendQuota(quota Quota) bool {
	if quota != nil {
		e.Err = quota.Spend(e.Creator, e.DomainID)
	}
	return e.Err == nil
}
