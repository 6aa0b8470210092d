package abuse

import (
	"errors"

	"signpost/domain/domains"
	"signpost/domain/weburl"
)

var (
	errBlocked = errors.New("leads to a host that this server's operator has blocked")
	errLoop    = errors.New("leads back to this server; use the address where that link ends up")
)

// NewScreen refuses what no link, domain or webhook may lead to: a blocked host, or this server itself.
func NewScreen(blocklist *Blocklist, directory *domains.Directory) weburl.Screen {
	return func(destination string) error {
		switch {
		case blocklist.Blocks(destination):
			return errBlocked
		case directory.LeadsHere(destination):
			return errLoop
		}
		return nil
	}
}
