package route

import (
	"signpost/domain/base/weburl"
	"signpost/domain/domains/appstore"
	"signpost/domain/link"
)

// ClickMarker names the click's id at the destination.
const ClickMarker = "sp_click"

// withClickID adds the visitor's click id to a destination. It replaces any that the visitor's query brought along.
func withClickID(visitor *Visitor, destination string) string {
	if visitor.ClickID == "" || !takesParameters(destination) {
		return destination
	}
	return weburl.SetQuery(destination, ClickMarker+"="+visitor.ClickID)
}

// trackThroughStore is for a tracked click that may go on to an app store.
func trackThroughStore(l *link.Link, visitor *Visitor, decision *Decision) {
	switch {
	case visitor.ClickID == "":
	case decision.Installs && len(l.Split) > 0:
		// The app will be handed a variant's URL, so the click is counted under that variant.
		decision.Variant = VariantFor(l, visitor)
	case !decision.Installs && appstore.PlayPackage(decision.URL) != "":
		// No install token will carry the id, so the app gets it in Google Play's referrer.
		decision.URL = appstore.WithReferrer(decision.URL, ClickMarker+"="+visitor.ClickID)
	}
}
