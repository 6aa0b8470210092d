package route

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"signpost/domain/base/weburl"
	"signpost/domain/link"
)

// adClickIDs are the parameters by which ad networks and mail tools credit a later sale to a click.
var adClickIDs = []string{
	"gclid", "gbraid", "wbraid", "dclid", "gclsrc", "gad_source", "gad_campaignid", "srsltid", // Google
	"fbclid", "msclkid", "ttclid", "twclid", "li_fat_id", "epik", "sccid", "rdt_cid", "qclid", // Meta to Quora
	"yclid", "ymclid", "tblci", "ob_click_id", "dicbo", "ldtag_cl", "napm", // Yahoo, Yandex, Taboola, Outbrain, LINE, Naver
	"irclickid", "cjevent", "awc", "sscid", // affiliate networks
	"mc_cid", "mc_eid", "_hsenc", "_hsmi", "mkt_tok", "_kx", // mail tools
}

// signaturePattern finds a query's signature, as storage services and CDNs name it. imgix calls its own s.
var signaturePattern = regexp.MustCompile(
	`(?i)[?&](([^=&#]*[-_.])?(\w*signature|sig|sign|hmac|hdnts|hdnea|__token__)=|s=[0-9a-f]{32}(&|#|$))`)

// forwardedQuery returns the part of a visitor's query that the link passes on.
func forwardedQuery(l *link.Link, query string) string {
	switch {
	case l.ForwardQuery == nil:
		return trackingPairs(query)
	case *l.ForwardQuery:
		return query
	}
	return ""
}

// forward adds the visitor's query to a destination. It never replaces a parameter that is there.
func forward(l *link.Link, visitor *Visitor, destination string) string {
	switch {
	case l.ForwardQuery == nil:
		return WithTracking(destination, visitor.Query)
	case *l.ForwardQuery:
		return weburl.AddQuery(destination, visitor.Query)
	}
	return destination
}

// WithTracking adds a query's utm_ values and ad click ids to a destination, unless that would break it.
func WithTracking(destination, query string) string {
	pairs := trackingPairs(query)
	if pairs == "" || !takesParameters(destination) {
		return destination
	}
	return weburl.AddQuery(destination, pairs)
}

// takesParameters is false where a signature covers the whole query, and for the likes of tel: and mailto:.
func takesParameters(destination string) bool {
	_, rest, _ := strings.Cut(destination, ":")
	return strings.HasPrefix(rest, "//") && !signaturePattern.MatchString(destination)
}

func trackingPairs(query string) string {
	if query == "" {
		return ""
	}
	return strings.Join(slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool {
		encoded, _, _ := strings.Cut(pair, "=")
		name, _ := url.QueryUnescape(strings.ToLower(encoded)) // a name that does not decode is none of these
		return !strings.HasPrefix(name, "utm_") && !slices.Contains(adClickIDs, name)
	}), "&")
}
