package route

import (
	"fmt"
	"time"

	"signpost/domain/base/weburl"
	"signpost/domain/click/agent"
	"signpost/domain/link"
)

// chooseDestination takes a matching rule, else the platform's own, else the split or the link's URL.
func chooseDestination(l *link.Link, visitor *Visitor, now time.Time) Decision {
	if index := matchRule(l.Rules, visitor, now); index >= 0 {
		return redirect(l, visitor, l.Rules[index].URL, fmt.Sprintf("rule %d matches", index+1))
	}
	switch platform := visitor.Agent.Platform; {
	case platform == agent.IOS && !visitor.IsWebApp:
		return toIOS(l, visitor)
	case platform == agent.Android && !visitor.IsWebApp:
		return toAndroid(l, visitor)
	case platform == agent.Desktop && l.DesktopURL != "":
		return redirect(l, visitor, l.DesktopURL, "the link has a desktop URL")
	}
	return toDefault(l, visitor)
}

func toDefault(l *link.Link, visitor *Visitor) Decision {
	if len(l.Split) == 0 {
		return redirect(l, visitor, l.URL, "nothing more specific applies, so the link's URL does")
	}
	index := variantIndex(l, visitor)
	decision := redirect(l, visitor, l.Split[index].URL, "the split gives the visitor this variant")
	decision.Variant = l.VariantName(index)
	return decision
}

// redirect adds the link's UTM values, and then the visitor's query, which cannot replace anything.
func redirect(l *link.Link, visitor *Visitor, destination, reason string) Decision {
	destination = withUTM(l, destination)
	url := withClickID(visitor, forward(l, visitor, destination))
	return Decision{Action: Redirect, URL: url, Destination: destination, Reason: reason}
}

func withUTM(l *link.Link, destination string) string {
	if l.UTM == (link.UTM{}) || !weburl.IsWeb(destination) {
		return destination
	}
	return weburl.SetQuery(destination, l.UTM.Query())
}
