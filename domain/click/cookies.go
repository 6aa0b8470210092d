package click

import (
	"strconv"
	"strings"
	"time"

	"signpost/domain/link"
)

// admissionLifetime is how long a browser that a capped link has let in may come back.
const admissionLifetime = 90 * 24 * time.Hour

// Cookie is set only by a link with a cap or a password. It belongs to that one link, and no visit records it.
type Cookie struct {
	Name, Value string
	Lifetime    time.Duration
}

// BrowserID is the random number by which one capped link knows a browser again.
type BrowserID int64

func capCookieName(l *link.Link) string      { return "sp_cap" + l.ID.String() }
func passwordCookieName(l *link.Link) string { return "sp_open" + l.ID.String() }

// browserID returns the id in the request's cookie, or else a new one.
func (r *Request) browserID(l *link.Link) (id BrowserID, known bool) {
	if number, err := strconv.ParseInt(r.cookie(capCookieName(l)), 36, 64); err == nil {
		return BrowserID(number), true
	}
	return BrowserID(nonceNumber(newNonce())), false
}

func capCookie(l *link.Link, browser BrowserID) Cookie {
	return Cookie{Name: capCookieName(l), Value: strconv.FormatInt(int64(browser), 36), Lifetime: admissionLifetime}
}

func (r *Request) cookie(name string) string {
	for pair := range strings.SplitSeq(r.Cookies, ";") {
		if value, found := strings.CutPrefix(strings.TrimSpace(pair), name+"="); found {
			return value
		}
	}
	return ""
}
