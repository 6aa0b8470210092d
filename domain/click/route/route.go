// Package route decides where one visitor of one link goes. It is pure, so that the redirect,
// the link tester and the apps' resolve endpoint cannot disagree.
package route

import (
	"cmp"
	"time"

	"signpost/domain/click/agent"
	"signpost/domain/domains"
	"signpost/domain/domains/appstore"
	"signpost/domain/link"
)

// Visitor is all that a decision may depend on.
type Visitor struct {
	Agent   agent.Agent
	Country string
	// AcceptLanguage is the header as it came.
	AcceptLanguage string
	// Query is the short link's raw query, without Signpost's own markers.
	Query string
	// SplitHash picks the variant of a split. It is the same for a returning visitor.
	SplitHash uint64
	// Variant is the one that the visitor was given before they installed the app. It overrides SplitHash.
	Variant string
	// ClickID is set for a person on a link that tracks conversions.
	ClickID string
	// Probe is a HEAD request: nobody is looking at the answer.
	Probe bool
	// Confirmed is set when the visitor has pressed a button on one of the link's pages, or is the app.
	Confirmed bool
	// DeviceChecked is set once a script has told a tablet from a desktop; Agent then holds the result.
	DeviceChecked bool
	// Unlocked is set when the visitor has given the link's password.
	Unlocked bool
	// Admitted is set when the link's cap has let this browser in before.
	Admitted bool
	// CapReached is set when the link has no click left for this visitor.
	CapReached bool

	// Apps are those that the link's workspace has registered on its domain.
	Apps domains.Apps
	// OnSecondHost is set where the button of the hand-off page leads when no app takes its universal link.
	OnSecondHost bool
	// IsApp is set when the link has opened the app, which now asks what it means.
	IsApp bool
	// IsWebApp is set too if that app runs in a browser, where deep links mean nothing.
	IsWebApp bool
}

// MaxConfirmedCap is the largest cap at which everyone must press Continue. Mail scanners pose as browsers,
// and would use up a link that is meant for a few people before they see the mail.
const MaxConfirmedCap = 10

// Action is the kind of answer that a visitor gets.
type Action string

// The actions.
const (
	// Redirect is a 302 to URL.
	Redirect Action = "redirect"
	// HandOff is the page that tries DeepLink and falls back to URL.
	HandOff Action = "handOff"
	// Open hands DeepLink to the app that asked.
	Open Action = "open"
	// ShowCode is the page that gives a desktop visitor a code to scan, and a plain link to URL.
	ShowCode Action = "showCode"
	// Preview is the page of tags for a chat crawler, with a plain link to URL.
	Preview Action = "preview"
	// CheckDevice is the page whose script tells a tablet from a desktop and asks again.
	CheckDevice Action = "checkDevice"
	AskPassword Action = "askPassword"
	// Confirm is the page whose Continue button spends one of a capped link's clicks.
	Confirm Action = "confirm"
	// Withhold is the page for a crawler or probe on a link whose destination is guarded.
	Withhold Action = "withhold"
	// Ended is a 302 to URL if the link has an ended URL, and otherwise a 410.
	Ended      Action = "ended"
	NotStarted Action = "notStarted"
	// Paused is a 404. A paused link with an ended URL is Ended.
	Paused   Action = "paused"
	Disabled Action = "disabled"
)

// Decision is what happens to a visitor, and why.
type Decision struct {
	Action Action
	URL    string
	// DeepLink is what the hand-off page opens.
	DeepLink string
	// IntentFallback is set when URL is an intent: URL that Signpost wrote, and is the web address within it.
	IntentFallback string
	intentPackage  string
	// Destination is what the visit records: the deep link or the web address, before the visitor's own query.
	Destination string
	// Variant is the letter of the split's arm, if one was used.
	Variant string
	Reason  string
	// App is the registered app that the link means on the visitor's platform, or nil.
	App *domains.App
	// Installs is set when the fallback is that app's store page.
	Installs bool
}

// UTM returns the campaign values that go with the visitor: the link's own, and where it has none those in
// the URLs that the visitor is sent to, which were pasted with them or have them from the visitor's query.
func (d *Decision) UTM(l *link.Link) link.UTM {
	utm, page := l.UTM, cmp.Or(d.IntentFallback, d.URL)
	utm.FillFrom(d.DeepLink)
	utm.FillFrom(page)
	if referrer := appstore.Referrer(page); referrer != "" {
		utm.FillFrom("?" + referrer)
	}
	return utm
}

// Admits reports whether the decision lets the visitor through to a destination of the link.
func (d *Decision) Admits() bool {
	return d.Action == Redirect || d.Action == HandOff || d.Action == ShowCode || d.Action == Open
}

// Decide returns what happens when visitor opens l at the given time.
func Decide(l *link.Link, visitor *Visitor, now time.Time) Decision {
	if decision, stopped := checkAccess(l, visitor, now); stopped {
		return decision
	}
	decision := chooseDestination(l, visitor, now)
	if l.DesktopQR && visitor.Agent.Platform == agent.Desktop && !visitor.Agent.Bot && !visitor.Agent.NotBrowser && !visitor.Probe {
		decision.Action, decision.Reason = ShowCode, "the link gives desktop visitors a code to scan"
	}
	switch {
	case visitor.IsApp:
		decision.Action, decision.DeepLink = Open, cmp.Or(decision.DeepLink, decision.URL)
	case visitor.Agent.ChatCrawler && l.HasPreview():
		decision.Action, decision.Reason = Preview, "a chat crawler reads the link's preview"
	case !visitor.DeviceChecked && !visitor.Probe && tabletWouldDiffer(l, visitor, now, &decision):
		return Decision{Action: CheckDevice, Reason: "this desktop browser may be a tablet's, which would go elsewhere"}
	}
	return decision
}

// IsLive reports whether the link is switched on and within its time.
func IsLive(l *link.Link, now time.Time) bool {
	_, stopped := checkLive(l, &Visitor{}, now)
	return !stopped
}

// CapReached is the decision for a visitor for whom the link has no click left.
func CapReached(l *link.Link, visitor *Visitor) Decision {
	return ended(l, visitor, "the link has reached its click cap")
}

func ended(l *link.Link, visitor *Visitor, reason string) Decision {
	decision := Decision{Action: Ended, Destination: l.EndedURL, Reason: reason}
	if l.EndedURL != "" {
		decision.URL = forward(l, visitor, l.EndedURL)
	}
	return decision
}

// checkLive returns a decision, and true, for a link that is disabled, paused, not started or ended.
func checkLive(l *link.Link, visitor *Visitor, now time.Time) (Decision, bool) {
	switch {
	case l.Disabled:
		return Decision{Action: Disabled, Reason: "the operator has disabled the link"}, true
	case l.Paused && l.EndedURL != "":
		return ended(l, visitor, "the link is paused"), true
	case l.Paused:
		return Decision{Action: Paused, Reason: "the link is paused"}, true
	case !l.StartsAt.IsZero() && now.Before(l.StartsAt):
		return Decision{Action: NotStarted, Reason: "the link's start time has not come"}, true
	case !l.ExpiresAt.IsZero() && !now.Before(l.ExpiresAt):
		return ended(l, visitor, "the link has expired"), true
	case visitor.CapReached:
		return CapReached(l, visitor), true
	}
	return Decision{}, false
}

// checkAccess stops the visitors who may not have the link's destination.
func checkAccess(l *link.Link, visitor *Visitor, now time.Time) (Decision, bool) {
	if decision, stopped := checkLive(l, visitor, now); stopped || !l.Guarded() {
		return decision, stopped
	}
	mustConfirm := l.MaxClicks > 0 && !visitor.Confirmed && !visitor.Admitted
	switch {
	case visitor.Probe || visitor.Agent.Bot && !visitor.Agent.Shell:
		return Decision{Action: Withhold, Reason: "crawlers and probes do not learn a capped or protected destination"}, true
	case l.PasswordHash != "" && !visitor.Unlocked:
		return Decision{Action: AskPassword, Reason: "the link has a password"}, true
	case mustConfirm && (visitor.Agent.NotBrowser || visitor.Agent.Bot):
		return Decision{Action: Confirm, Reason: "what is not a browser spends no click of a cap"}, true
	case mustConfirm && l.MaxClicks <= MaxConfirmedCap:
		return Decision{Action: Confirm, Reason: "the cap is small, so only a press of Continue spends a click"}, true
	}
	return Decision{}, false
}

func tabletWouldDiffer(l *link.Link, visitor *Visitor, now time.Time, onDesktop *Decision) bool {
	tablet, possible := visitor.Agent.AsTablet()
	if !possible || visitor.Agent.Bot {
		return false
	}
	asTablet := *visitor
	asTablet.Agent = tablet
	onTablet := chooseDestination(l, &asTablet, now)
	return onTablet.Action != onDesktop.Action || onTablet.URL != onDesktop.URL
}
