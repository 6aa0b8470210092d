package click

import (
	"net/url"
	"strings"

	"signpost/domain/weburl"
)

// The parameters that Signpost itself puts on a short link. They are never forwarded.
const (
	// QRMarker is in the address that a link's QR code holds.
	QRMarker = "sp_qr"
	// DeviceMarker carries the result of the check that tells an iPad from a Mac.
	DeviceMarker = "sp_device"
	// ReferrerMarker carries the first request's referrer through that check.
	ReferrerMarker = "sp_referrer"

	// DeviceIPad is the DeviceMarker of a "Mac" with a touch screen.
	DeviceIPad = "ipad"
)

type markers struct {
	qr       bool
	device   string
	referrer string
}

// readMarkers splits a raw query into Signpost's markers and the visitor's own part.
func readMarkers(query string) (markers, string) {
	if !strings.Contains(query, "sp_") {
		return markers{}, query
	}
	values, _ := url.ParseQuery(query) // a pair that does not parse is none of ours
	found := markers{qr: values.Has(QRMarker), device: values.Get(DeviceMarker), referrer: values.Get(ReferrerMarker)}
	return found, weburl.WithoutNames(query, QRMarker, DeviceMarker, ReferrerMarker)
}

func (m markers) referrerOr(header string) string {
	if m.device != "" {
		return m.referrer
	}
	return header
}

// firstLanguage returns the language that a browser lists first, without its region, or "".
// It runs on every click, which the full parser of rules is too slow for.
func firstLanguage(header string) string {
	language := header
	if end := strings.IndexAny(header, "-_,; "); end >= 0 {
		language = header[:end]
	}
	if len(language) < 2 || len(language) > 3 {
		return ""
	}
	language = strings.ToLower(language)
	if strings.ContainsFunc(language, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return ""
	}
	return language
}
