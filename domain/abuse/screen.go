package abuse

import (
	"context"
	"errors"

	"signpost/domain/base/weburl"
	"signpost/domain/click"
	"signpost/domain/domains"
	"signpost/domain/link"
)

var (
	errBlocked = errors.New("leads to a host that this server's operator has blocked")
	errOwnHost = errors.New("leads back to this server, which could send visitors in a circle")
)

// NewScreen refuses what no link or webhook may lead to: a blocked host, or one of this server's short links.
func NewScreen(blocklist *Blocklist, directory *domains.Directory, links click.Links) weburl.Screen {
	return func(destination string) error {
		if blocklist.Blocks(destination) {
			return errBlocked
		}
		if place, here := directory.PlaceOf(destination); here {
			// The cache bounds the wait. If it cannot tell, the transaction that stores the link will.
			if _, err := links.Find(context.Background(), place.Domain.Home().ID, place.Path); err == nil {
				return link.ErrLoop
			}
		}
		return nil
	}
}

// NewDomainScreen is for a domain's root and not-found destinations. Those answer for
// every path that is no link, so they may lead to no path of this server at all.
func NewDomainScreen(blocklist *Blocklist, directory *domains.Directory) weburl.Screen {
	return func(destination string) error {
		switch {
		case blocklist.Blocks(destination):
			return errBlocked
		case directory.LeadsHere(destination):
			return errOwnHost
		}
		return nil
	}
}
