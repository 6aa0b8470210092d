// Package useragent tells from a User-Agent header what device a visitor has, and whether it is a person.
package useragent

import (
	"cmp"
	"slices"
	"strings"

	"github.com/maypok86/otter/v2"
	mssola "github.com/mssola/useragent"

	"signpost/domain/click/agent"
)

const (
	maxHeaderBytes = 1024
	cachedHeaders  = 10_000
)

// Classifier classifies headers, and remembers the common ones. It is safe for concurrent use.
type Classifier struct {
	known *otter.Cache[string, agent.Agent]
}

// NewClassifier returns a Classifier with an empty cache.
func NewClassifier() *Classifier {
	return &Classifier{known: otter.Must(&otter.Options[string, agent.Agent]{MaximumSize: cachedHeaders})}
}

// Classify reads the first 1,024 bytes of header. It keeps no reference to header, which may alias a reused buffer.
func (c *Classifier) Classify(header string) agent.Agent {
	header = header[:min(len(header), maxHeaderBytes)]
	if found, ok := c.known.GetIfPresent(header); ok {
		return found
	}
	header = strings.Clone(header)
	found := classify(header)
	c.known.Set(header, found)
	return found
}

func classify(header string) agent.Agent {
	lower := strings.ToLower(header)
	if isDisguisedPreview(lower) {
		return agent.Agent{Platform: agent.Other, Bot: true, NotBrowser: true, ChatCrawler: true}
	}
	if shellPattern.MatchString(lower) {
		return agent.Agent{Platform: agent.Other, Bot: true, NotBrowser: true, Shell: true}
	}
	parsed := mssola.New(header)
	system, named := systemOf(lower)
	app := firstName(lower, apps)
	inApp := app != "" || isWebView(lower, system.platform)
	if !named || !inApp && parsed.Bot() || looksAutomated(lower, system.platform, inApp) {
		return agent.Agent{Platform: agent.Other, Bot: true, NotBrowser: true, ChatCrawler: buildsPreviews(lower)}
	}

	browser := cmp.Or(app, browserOf(lower, parsed))
	if app == "" && inApp {
		app = agent.WebView
		if browser == "" || browser == chrome || browser == safari {
			browser = agent.WebView
		}
	}
	return agent.Agent{
		Platform:       system.platform,
		OS:             system.name,
		Browser:        browser,
		InApp:          app,
		IPad:           system.platform == agent.IOS && strings.Contains(lower, "ipad"),
		MacSafari:      system.name == macOS && browser == safari && strings.Contains(lower, "safari/"),
		FollowsIntents: system.platform == agent.Android && app == "" && plainChromePattern.MatchString(lower),
		NotBrowser:     !isBrowser(lower),
	}
}

// family is a name and the lower-case tokens that identify it.
type family struct {
	name   string
	tokens []string
}

func firstName(lower string, families []family) string {
	for _, candidate := range families {
		if containsAny(lower, candidate.tokens) {
			return candidate.name
		}
	}
	return ""
}

func containsAny(lower string, tokens []string) bool {
	return slices.ContainsFunc(tokens, func(token string) bool { return strings.Contains(lower, token) })
}
