package click

import (
	"strings"

	"signpost/domain/click/agent"
	"signpost/domain/click/route"
	"signpost/domain/link"
)

// newVisitor gathers what a decision may depend on.
func newVisitor(agents Classifier, request *Request, found *link.Link, markers markers, query string) route.Visitor {
	visitor := route.Visitor{
		Agent:          agents.Classify(request.UserAgent),
		Country:        request.Country,
		AcceptLanguage: request.AcceptLanguage,
		Query:          query,
		Probe:          request.Probe,
		Confirmed:      request.Confirmed,
		DeviceChecked:  markers.device != "" || request.Confirmed,
		OnSecondHost:   request.Domain.Main != nil,
		IsApp:          request.App != "",
		IsWebApp:       request.App == WebApp,
	}
	// The base domain's apps are the operator's, and say nothing of where another workspace's link should lead.
	if home := request.Domain.Home(); home.WorkspaceID == found.WorkspaceID {
		visitor.Apps = home.Apps
	}
	switch {
	// An app's HTTP library looks like a bot, so the platform that the app names is used.
	case request.App == agent.IOS:
		visitor.Agent = agent.Agent{Platform: agent.IOS, OS: "iOS"}
	case request.App == agent.Android:
		visitor.Agent = agent.Agent{Platform: agent.Android, OS: "Android"}
	case request.App == WebApp:
		visitor.Agent.Bot, visitor.Agent.ChatCrawler = false, false
	case markers.device == deviceIPad || markers.device == deviceAndroid:
		visitor.Agent, _ = visitor.Agent.AsTablet()
	}
	return visitor
}

// languageCode returns the language that a browser lists first, without its region, or "".
// It runs on every click, which the full parser of rules is too slow for.
func languageCode(header string) string {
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
