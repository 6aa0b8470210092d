package click

import (
	"net/url"
	"strings"

	"signpost/domain/analytics/visit"
	"signpost/domain/base/weburl"
	"signpost/domain/click/route"
)

// The parameters that Signpost itself puts on a short link. They are never forwarded.
const (
	// QRMarker is in the address that a link's QR code holds.
	QRMarker = "sp_qr"
	// deviceMarker carries the result of the check that tells a tablet from a desktop.
	deviceMarker = "sp_device"
	// referrerMarker carries the first request's referrer through a page that asks again.
	referrerMarker = "sp_referrer"
	// seenMarker holds a token that says that the visit has been counted.
	seenMarker = "sp_seen"
)

// The values of deviceMarker. A page's script puts a tablet's in the place of the desktop's.
const (
	deviceDesktop = "desktop"
	deviceIPad    = "ipad"
	deviceAndroid = "android"
)

type markers struct {
	qr       bool
	device   string
	referrer string
	seen     string
}

// readMarkers splits a raw query into Signpost's markers and the visitor's own part.
func readMarkers(query string) (found markers, rest string) {
	if !strings.Contains(query, "sp_") {
		return markers{}, query
	}
	for pair := range strings.SplitSeq(query, "&") {
		switch name, value, _ := strings.Cut(pair, "="); name {
		case QRMarker:
			found.qr = true
		case deviceMarker:
			found.device = value
		case referrerMarker:
			found.referrer, _ = url.QueryUnescape(value) // a referrer that was tampered with is none
		case seenMarker:
			found.seen = value
		}
	}
	if found.seen != "" {
		query = weburl.WithoutNames(query, route.LINEMarker)
	}
	return found, weburl.WithoutNames(query, QRMarker, deviceMarker, referrerMarker, seenMarker, route.InstallMarker)
}

func (m markers) referrerOr(header string) string {
	if m.device != "" {
		return m.referrer
	}
	return header
}

// NextQuery returns the query of the request that one of the link's pages sends. It keeps the first
// request's referrer, and ends in the deviceMarker of a desktop, which a script changes on a tablet.
func (r *Request) NextQuery() string {
	found, _ := readMarkers(r.Query)
	referrer := found.referrerOr(r.Referrer)
	query := weburl.AddQuery("?", weburl.WithoutNames(r.Query, deviceMarker, referrerMarker))
	if referrer != "" {
		query = weburl.AddQuery(query, referrerMarker+"="+weburl.Escape(referrer[:min(len(referrer), visit.MaxReferrerBytes)]))
	}
	return weburl.AddQuery(query, deviceMarker+"="+deviceDesktop)
}
