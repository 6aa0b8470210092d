package route

import (
	"cmp"
	"strings"

	"signpost/domain/base/weburl"
	"signpost/domain/click/agent"
	"signpost/domain/domains"
	"signpost/domain/domains/appstore"
	"signpost/domain/link"
)

// InstallMarker names the install token, in Google Play's referrer and in the link that iOS copies.
const InstallMarker = "sp_install"

// target is what a link says about one platform, with the store page of its registered app.
type target struct {
	deepLink, fallbackURL string
	app                   *domains.App
	storeURL              string
}

func toIOS(l *link.Link, visitor *Visitor) Decision {
	to := target{deepLink: l.IOS.DeepLink, fallbackURL: l.IOS.FallbackURL, app: iosApp(l, visitor)}
	if visitor.Agent.IPad {
		to.fallbackURL = cmp.Or(l.IOS.IPadFallbackURL, to.fallbackURL)
	}
	if to.deepLink != "" && to.app != nil && to.app.IOS.AppStoreID != "" {
		to.storeURL = appstore.AppleURL(to.app.IOS.AppStoreID)
	}
	decision := toApp(l, visitor, to)
	switch {
	case decision.Action != HandOff || visitor.IsApp:
	case l.IOS.SkipPage:
		return skipPage(l, visitor, to, "the link skips the hand-off page on iOS")
	case visitor.OnSecondHost:
		return skipPage(l, visitor, to, "no app took the universal link on the second host, so the fallback does")
	}
	return decision
}

func toAndroid(l *link.Link, visitor *Visitor) Decision {
	to := target{deepLink: l.Android.DeepLink, fallbackURL: l.Android.FallbackURL, app: visitor.Apps.OnAndroid(l.Android.Package, l.Key)}
	if to.deepLink != "" && to.app != nil {
		to.storeURL = appstore.PlayURL(to.app.Android.Package)
	}
	decision := toApp(l, visitor, to)
	if decision.Action == HandOff && visitor.Agent.FollowsIntents && hasOwnScheme(decision.DeepLink) && weburl.IsWeb(decision.URL) {
		decision.Action, decision.Reason = Redirect, "Chrome on Android opens the app, or else the fallback, from an intent"
		decision.IntentFallback, decision.intentPackage = decision.URL, packageOf(l, to.app)
		decision.URL = Intent(decision.DeepLink, decision.intentPackage, decision.IntentFallback)
	}
	return decision
}

func toApp(l *link.Link, visitor *Visitor, to target) Decision {
	var decision Decision
	if visitor.IsApp {
		decision = toDefault(l, visitor)
	} else {
		decision = fallBack(l, visitor, to)
	}
	if to.deepLink != "" {
		decision.Action, decision.Reason = HandOff, "the platform has a deep link, which a page offers beside its fallback"
		decision.Destination = withUTM(l, to.deepLink)
		decision.DeepLink = withClickID(visitor, forward(l, visitor, decision.Destination))
	}
	return decision
}

func skipPage(l *link.Link, visitor *Visitor, to target, reason string) Decision {
	decision := fallBack(l, visitor, to)
	decision.Reason = reason
	return decision
}

// fallBack is for a visitor without the app.
func fallBack(l *link.Link, visitor *Visitor, to target) Decision {
	var decision Decision
	switch fallback := cmp.Or(to.fallbackURL, to.storeURL); {
	case fallback == "":
		decision = toDefault(l, visitor)
	case appstore.PlayPackage(fallback) != "":
		decision = toGooglePlay(l, visitor, fallback, to.app)
	case appstore.AppleID(fallback) != "":
		decision = toAppStore(l, fallback, to.app)
	default:
		decision = redirect(l, visitor, fallback, "")
	}
	trackThroughStore(l, visitor, &decision)
	decision.App, decision.Reason = to.app, cmp.Or(decision.Reason, "the platform has a fallback and no deep link")
	return decision
}

// toGooglePlay puts campaign values in the referrer, which Play hands to the app. Like toAppStore it adds
// nothing else of the visitor's query, which a store would read as its own.
func toGooglePlay(l *link.Link, visitor *Visitor, page string, app *domains.App) Decision {
	page = appstore.WithReferrer(page, l.UTM.Query())
	decision := Decision{Action: Redirect, Destination: page}
	decision.URL = appstore.AddReferrer(page, trackingPairs(forwardedQuery(l, visitor.Query)))
	decision.Installs = app != nil && visitor.Agent.Platform == agent.Android && appstore.PlayPackage(page) == app.Android.Package
	return decision
}

// CarryInstall puts an install token into the fallback, if that is the app's page on Google Play.
func (d *Decision) CarryInstall(token string) {
	page := cmp.Or(d.IntentFallback, d.URL)
	if !d.Installs || appstore.PlayPackage(page) == "" {
		return
	}
	d.URL = appstore.WithReferrer(page, InstallMarker+"="+token)
	if d.IntentFallback != "" {
		d.IntentFallback, d.URL = d.URL, Intent(d.DeepLink, d.intentPackage, d.URL)
	}
}

func toAppStore(l *link.Link, page string, app *domains.App) Decision {
	installs, provider := app != nil && appstore.AppleID(page) == app.IOS.AppStoreID, ""
	if installs {
		provider = app.IOS.ProviderToken
	}
	page = appstore.WithCampaign(page, provider, l.UTM.Campaign)
	return Decision{Action: Redirect, URL: page, Destination: page, Installs: installs}
}

// ClaimingApp returns the registered app that opens the link on the visitor's platform, where it is
// installed, with no request to the server. It returns nil if there is none.
func ClaimingApp(l *link.Link, visitor *Visitor) *domains.App {
	var app *domains.App
	switch visitor.Agent.Platform {
	case agent.IOS:
		app = iosApp(l, visitor)
	case agent.Android:
		// With no fingerprint the app is not in assetlinks.json.
		if app = visitor.Apps.OnAndroid(l.Android.Package, l.Key); app != nil && len(app.Android.Fingerprints) == 0 {
			return nil
		}
	}
	if app == nil || !app.Claims(l.Key) {
		return nil
	}
	return app
}

func iosApp(l *link.Link, visitor *Visitor) *domains.App {
	if visitor.Agent.IPad && l.IOS.IPadBundleID != "" {
		return visitor.Apps.OnIOS(l.IOS.IPadBundleID, l.Key)
	}
	return visitor.Apps.OnIOS(l.IOS.BundleID, l.Key)
}

func packageOf(l *link.Link, app *domains.App) string {
	if app != nil {
		return app.Android.Package
	}
	return l.Android.Package
}

// hasOwnScheme is false for a web address, and for an intent that the link's owner wrote out.
func hasOwnScheme(deepLink string) bool {
	return !weburl.IsWeb(deepLink) && !strings.HasPrefix(deepLink, "intent:")
}

// Intent writes a deep link as an intent: URL that carries its fallback. Android splits it at the last #,
// so the deep link may keep a fragment of its own. The package and the fallback may be empty.
func Intent(deepLink, androidPackage, fallbackURL string) string {
	scheme, rest, _ := strings.Cut(deepLink, ":")
	intent := "intent:" + rest + "#Intent;scheme=" + scheme + ";"
	if androidPackage != "" {
		intent += "package=" + androidPackage + ";"
	}
	if fallbackURL != "" {
		intent += "S.browser_fallback_url=" + weburl.Escape(fallbackURL) + ";"
	}
	return intent + "end"
}
