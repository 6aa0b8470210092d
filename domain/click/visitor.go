package click

import (
	"strings"
	"time"

	"signpost/domain/agent"
	"signpost/domain/link"
	"signpost/domain/route"
	"signpost/domain/weburl"
)

func describe(agents Classifier, request *Request, found *link.Link, markers markers, query string) route.Visitor {
	visitor := route.Visitor{
		Agent:          agents.Classify(request.UserAgent),
		Country:        request.Country,
		AcceptLanguage: request.AcceptLanguage,
		Query:          query,
		Probe:          request.Probe,
		DeviceChecked:  markers.device != "" || request.Insists,
		OnSecondHost:   request.Domain.Main != nil,
		IsApp:          request.App != "",
	}
	// The base domain's apps are the operator's, and say nothing of where another workspace's link should lead.
	if home := request.Domain.Home(); home.WorkspaceID == found.WorkspaceID {
		visitor.Apps = home.Apps
	}
	switch {
	// An app's HTTP library looks like a bot, so its own word counts.
	case request.App == agent.IOS:
		visitor.Agent = agent.Agent{Platform: agent.IOS, OS: "iOS"}
	case request.App == agent.Android:
		visitor.Agent = agent.Agent{Platform: agent.Android, OS: "Android"}
	case visitor.Agent.MacSafari && markers.device == DeviceIPad:
		visitor.Agent.Platform, visitor.Agent.IPad, visitor.Agent.OS = agent.IOS, true, "iOS"
	case request.Insists && found.Guarded():
		visitor.Agent.Bot, visitor.Agent.ChatCrawler = false, false
	}
	return visitor
}

// handOver gives an answer what lets the visit go on in an app or in another browser.
func handOver(request *Request, answer *Answer, visitor *route.Visitor, seen, installToken string, now time.Time) {
	found, home := answer.Link, request.Domain.Home()
	address := request.URLOf(found)
	resume := route.Resume{URL: address, InstallURL: weburl.AddQuery(address, route.InstallMarker+"="+installToken)}
	if !isLong(found) {
		resume.URL = weburl.AddQuery(weburl.AddQuery(address, visitor.Query), seenMarker+"="+seen)
		visitor.InstallToken = installToken
		answer.Decision = route.Decide(found, visitor, now)
	}
	if answer.Action != route.HandOff {
		return
	}
	if visitor.Agent.IPad {
		resume.URL = weburl.AddQuery(resume.URL, DeviceMarker+"="+DeviceIPad)
	}
	if home.SecondHost != "" {
		resume.SecondURL = home.SecondOrigin() + strings.TrimPrefix(resume.URL, home.Origin)
	}
	answer.Page = new(route.Plan(found, visitor, &answer.Decision, resume))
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
