// Package appstore knows how Apple and Google name an app, and how their stores' addresses are written.
package appstore

import (
	"net/url"
	"regexp"
	"strings"

	"signpost/domain/base/fault"
	"signpost/domain/base/weburl"
)

const (
	playPage  = "https://play.google.com/store/apps/details?"
	applePage = "https://apps.apple.com/"
	// maxCampaignChars is the longest ct that App Store Connect reports on.
	maxCampaignChars = 30
)

// Name is one kind of identifier.
type Name struct {
	pattern *regexp.Regexp
	example string
}

// The identifiers.
var (
	Package  = Name{regexp.MustCompile(`^[A-Za-z]\w{0,63}(\.[A-Za-z]\w{0,63}){1,15}$`), "a package name like com.example.shop"}
	BundleID = Name{regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9.-]{0,154}$`), "a bundle id like com.example.shop"}
	TeamID   = Name{regexp.MustCompile(`^[A-Z0-9]{10}$`), "a team id of ten capitals and digits, like ABCDE12345"}
	Number   = Name{regexp.MustCompile(`^\d{1,15}$`), "a number like 123456789"}
	Version  = Name{regexp.MustCompile(`^\d[\w.-]{0,39}$`), "a version like 2.1"}
)

// Clean trims *text, and refuses it unless it is empty or such a name.
func (n Name) Clean(field string, text *string) error {
	if *text = strings.TrimSpace(*text); *text != "" && !n.pattern.MatchString(*text) {
		return fault.Field(field, "is not %s", n.example)
	}
	return nil
}

// PlayURL returns an app's page on Google Play.
func PlayURL(androidPackage string) string {
	return playPage + "id=" + androidPackage
}

// AppleURL returns an app's page on the App Store.
func AppleURL(id string) string {
	return applePage + "app/id" + id
}

// PlayPackage returns the app that a page of Google Play is about, and "" for any other URL.
func PlayPackage(page string) string {
	return playParameter(page, "id")
}

// AppleID returns the app that a page of the App Store is about, and "" for any other URL.
func AppleID(page string) string {
	if !strings.HasPrefix(page, applePage) {
		return ""
	}
	if end := strings.IndexAny(page, "?#"); end >= 0 {
		page = page[:end]
	}
	id, named := strings.CutPrefix(page[strings.LastIndexByte(page, '/')+1:], "id")
	if !named {
		return ""
	}
	return id
}

// Referrer returns the query that a page of Google Play hands to the app, and "" for any other URL.
func Referrer(page string) string {
	return playParameter(page, "referrer")
}

// WithReferrer sets the pairs of query in a Play page's referrer, which Play hands to the app once it is installed.
func WithReferrer(page, query string) string {
	return editReferrer(page, query, weburl.SetQuery)
}

// AddReferrer is WithReferrer for pairs that must not replace those that are there.
func AddReferrer(page, query string) string {
	return editReferrer(page, query, weburl.AddQuery)
}

func editReferrer(page, query string, edit func(url, query string) string) string {
	if query == "" {
		return page
	}
	referrer := strings.TrimPrefix(edit("?"+playParameter(page, "referrer"), query), "?")
	return weburl.SetQuery(page, "referrer="+weburl.Escape(referrer))
}

// WithCampaign names a campaign, and the provider whose reports show it, on an App Store page that names none.
func WithCampaign(page, provider, campaign string) string {
	if campaign == "" {
		return page
	}
	if provider != "" {
		page = weburl.AddQuery(page, "pt="+provider)
	}
	name := []rune(campaign)
	return weburl.AddQuery(page, "ct="+weburl.Escape(string(name[:min(len(name), maxCampaignChars)]))+"&mt=8")
}

func playParameter(page, name string) string {
	query, onPlay := strings.CutPrefix(page, playPage)
	if !onPlay {
		return ""
	}
	query, _, _ = strings.Cut(query, "#")
	values, _ := url.ParseQuery(query) // Play ignores a pair that does not parse, too
	return values.Get(name)
}
