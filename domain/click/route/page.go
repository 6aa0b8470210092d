package route

import (
	"signpost/domain/base/weburl"
	"signpost/domain/click/agent"
	"signpost/domain/link"
)

// Resume holds the addresses at which a visit that has been counted goes on.
type Resume struct {
	// URL is for another browser or the app. On a guarded link it opens the link once.
	URL string
	// PageURL is for the address bar, and never opens a guarded link.
	PageURL string
	// SecondURL is the same on the domain's second host, or "".
	SecondURL string
	// InstallURL is what an app reads from the clipboard on its first launch.
	InstallURL string
}

// Page is how the hand-off page behaves for one visitor.
type Page struct {
	Platform agent.Platform `json:"-"`
	Button   string         `json:"button" doc:"What the button that opens the app leads to."`
	TriesApp bool           `json:"triesApp" doc:"The page opens the app unasked, and goes to the fallback if it is still in view after that."`
	// ButtonInstalls is set when the button, too, leads to the App Store if the app is missing.
	ButtonInstalls bool   `json:"-"`
	Clipboard      string `json:"clipboard,omitempty" doc:"Copied on a tap that leads to the App Store, for the app to redeem."`
	InApp          string `json:"inApp,omitempty" doc:"The app whose built-in browser the page explains how to leave."`
	WayOut         string `json:"wayOut,omitempty" doc:"Opens the link in the device's own browser."`
	// ResumeURL is what the copy button copies in an in-app browser.
	ResumeURL string `json:"-"`
	// Address is what the page makes its own address.
	Address string `json:"-"`
}

// Plan returns the page for a decision to hand off.
func Plan(l *link.Link, visitor *Visitor, decision *Decision, resume Resume) Page {
	on := visitor.Agent
	page := Page{
		Platform: on.Platform, Button: decision.DeepLink,
		// A built-in browser may answer a scheme that it does not know with an error page.
		TriesApp: !weburl.IsWeb(decision.DeepLink) && on.InApp == "",
		InApp:    on.InApp, ResumeURL: resume.URL, Address: resume.PageURL, WayOut: wayOut(on, resume.URL),
	}
	if on.Platform == agent.Android {
		// Only an intent hands an https link to one app, and falls back if that is missing.
		if id := packageOf(l, decision.App); id != "" && on.InApp == "" && weburl.IsWeb(decision.DeepLink) && weburl.IsWeb(decision.URL) {
			page.Button = Intent(decision.DeepLink, id, decision.URL)
		}
		return page
	}

	// Had the registered app been there, its universal link would have opened it, so trying its scheme
	// would most likely raise Safari's alert.
	page.TriesApp = page.TriesApp && decision.App == nil
	if decision.Installs {
		page.Clipboard = resume.InstallURL
	}
	switch {
	case resume.SecondURL != "" && ClaimingApp(l, visitor) != nil:
		page.Button, page.ButtonInstalls = resume.SecondURL, decision.Installs
	case l.IOS.Scheme != "" && weburl.IsWeb(decision.DeepLink):
		page.Button = l.IOS.Scheme + "://link?url=" + weburl.Escape(resume.URL)
	}
	return page
}
