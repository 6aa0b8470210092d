package route

import (
	"strings"

	"signpost/domain/link"
	"signpost/domain/weburl"
)

func aimAtApp(l *link.Link, visitor *Visitor, deepLink, fallbackURL string) Decision {
	var decision Decision
	if fallbackURL == "" {
		decision = aimAtRest(l, visitor)
	} else {
		decision = redirect(l, visitor, fallbackURL, "the platform has a fallback and no deep link")
	}
	if deepLink != "" {
		decision.Action, decision.Reason = HandOff, "the platform has a deep link, which a page tries before its fallback"
		decision.DeepLink, decision.Destination = forward(l, visitor, deepLink), deepLink
	}
	return decision
}

func aimAtAndroidApp(l *link.Link, visitor *Visitor) Decision {
	decision := aimAtApp(l, visitor, l.Android.DeepLink, l.Android.FallbackURL)
	if decision.Action == HandOff && visitor.Agent.FollowsIntents && !weburl.IsWeb(decision.DeepLink) && weburl.IsWeb(decision.URL) {
		decision.Action, decision.Reason = Redirect, "Chrome on Android opens the app, or else the fallback, from an intent"
		decision.URL = Intent(decision.DeepLink, l.Android.Package, decision.URL)
	}
	return decision
}

// Intent writes a deep link as an intent: URL that carries its fallback. Android splits it at the last #,
// so the deep link may keep a fragment of its own.
func Intent(deepLink, androidPackage, fallbackURL string) string {
	scheme, rest, _ := strings.Cut(deepLink, ":")
	intent := "intent:" + rest + "#Intent;scheme=" + scheme + ";"
	if androidPackage != "" {
		intent += "package=" + androidPackage + ";"
	}
	return intent + "S.browser_fallback_url=" + weburl.Escape(fallbackURL) + ";end"
}
