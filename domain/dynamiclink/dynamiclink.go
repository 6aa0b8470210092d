// Package dynamiclink reads the parameters of Firebase Dynamic Links as a request for a link.
// Long links, the Firebase API and the import of Firebase's export all go through it.
package dynamiclink

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"signpost/domain/base/fault"
	"signpost/domain/base/weburl"
	"signpost/domain/click/agent"
	"signpost/domain/domains/appstore"
	"signpost/domain/link"
	"signpost/domain/link/preview"
)

// The codes of warnings, as Firebase spelt them.
const (
	unrecognized  = "UNRECOGNIZED_PARAM"
	noPackageName = "UNNECESSARY_ANDROID_LINK"
	noBundleID    = "UNNECESSARY_IOS_FALLBACK_LINK"
)

const maxNamedUnknown = 20

// Warning is about a parameter that has no effect.
type Warning struct {
	Code    string `json:"warningCode"`
	Message string `json:"warningMessage"`
}

var (
	iosParameters     = []string{"ifl", "ius", "isi", "imv", "ipfl"}
	androidParameters = []string{"afl", "amv"}
	appleParameters   = []string{"pt", "at", "ct", "mt"}

	// Parameters lists every parameter that Translate reads.
	Parameters = slices.Concat([]string{
		"link", "apn", "ibi", "ipbi", "efr", "ofl", "st", "sd", "si", "d",
		"utm_source", "utm_medium", "utm_campaign", "utm_term", "utm_content", "gclid",
	}, iosParameters, androidParameters, appleParameters)
)

// ParseQuery reads the query of a long link. Firebase took a bare semicolon as part of a value.
func ParseQuery(query string) (url.Values, error) {
	values, err := url.ParseQuery(strings.ReplaceAll(query, ";", "%3B"))
	if err != nil {
		return nil, fault.New(fault.Invalid, "the long link's query cannot be read: %s", err)
	}
	return values, nil
}

// Translate returns the request that does what the parameters did, with no domain or key.
// An empty parameter counts as missing, and a fault names the parameter.
func Translate(values url.Values) (link.Request, []Warning, error) {
	p := &parameters{values: values}
	payload := p.url("link", weburl.CleanWeb)
	if payload == "" {
		return link.Request{}, nil, cmp.Or[error](p.err, fault.Field("link", "is required"))
	}
	spec := link.Spec{
		URL:        weburl.AddQuery(payload, p.query("gclid")),
		DesktopURL: p.url("ofl", weburl.Clean),
		Preview:    preview.Preview{Title: p.text("st"), Description: p.text("sd"), Image: p.url("si", weburl.CleanWeb)},
		UTM: link.UTM{
			Source: p.text("utm_source"), Medium: p.text("utm_medium"), Campaign: p.text("utm_campaign"),
			Term: p.text("utm_term"), Content: p.text("utm_content"),
		},
	}
	spec.IOS, spec.Android = p.ios(spec.URL), p.android(spec.URL)
	if spec.DesktopURL != "" {
		// ofl is for all that is neither iOS nor Android, which is more than desktops.
		spec.Rules = []link.Rule{{Platforms: []agent.Platform{agent.Other}, URL: spec.DesktopURL}}
	}
	p.warnOfUnknown()
	return link.Request{Spec: spec}, p.warnings, p.err
}

// parameters keeps the first fault, so that reading them stays a list of fields.
type parameters struct {
	values   url.Values
	warnings []Warning
	err      error
}

func (p *parameters) ios(payload string) link.IOS {
	ios := link.IOS{BundleID: p.name("ibi", appstore.BundleID.Clean), IPadBundleID: p.name("ipbi", appstore.BundleID.Clean)}
	if ios.BundleID == "" && ios.IPadBundleID == "" {
		p.warnOfUnused(iosParameters, "ibi", noBundleID)
		return ios
	}
	ios.DeepLink, ios.MinVersion = payload, p.name("imv", appstore.Version.Clean)
	ios.FallbackURL, ios.IPadFallbackURL = p.url("ifl", weburl.Clean), p.url("ipfl", weburl.Clean)
	ios.SkipPage = p.text("efr") == "1" || strings.EqualFold(p.text("efr"), "true")
	if id := p.name("isi", appstore.Number.Clean); id != "" && ios.FallbackURL == "" {
		ios.FallbackURL = weburl.AddQuery(appstore.AppleURL(id), p.query(appleParameters...))
	}
	if ios.Scheme = p.name("ius", link.CleanScheme); ios.Scheme == "" {
		// The scheme defaults to the bundle id, where that can be one.
		if scheme := ios.BundleID; link.CleanScheme("ibi", &scheme) == nil {
			ios.Scheme = scheme
		}
	}
	return ios
}

func (p *parameters) android(payload string) link.Android {
	android := link.Android{Package: p.name("apn", appstore.Package.Clean)}
	if android.Package == "" {
		p.warnOfUnused(androidParameters, "apn", noPackageName)
		return android
	}
	android.DeepLink, android.MinVersion = payload, p.name("amv", appstore.Version.Clean)
	android.FallbackURL = cmp.Or(p.url("afl", weburl.Clean), appstore.WithReferrer(appstore.PlayURL(android.Package), p.query("gclid")))
	return android
}

func (p *parameters) text(name string) string {
	return strings.TrimSpace(p.values.Get(name))
}

func (p *parameters) url(name string, clean func(string) (string, error)) string {
	if p.text(name) == "" {
		return ""
	}
	cleaned, err := clean(p.text(name))
	p.err = cmp.Or(p.err, fault.At(name, err))
	return cleaned
}

func (p *parameters) name(name string, clean func(field string, text *string) error) string {
	text := p.text(name)
	p.err = cmp.Or(p.err, clean(name, &text))
	return text
}

// query returns those of the named parameters that are set, encoded.
func (p *parameters) query(names ...string) string {
	var pairs []string
	for _, name := range names {
		if value := p.text(name); value != "" {
			pairs = append(pairs, name+"="+weburl.Escape(value))
		}
	}
	return strings.Join(pairs, "&")
}

func (p *parameters) warnOfUnused(names []string, needed, code string) {
	for _, name := range names {
		if p.text(name) != "" {
			p.warnings = append(p.warnings, Warning{Code: code, Message: name + " has no effect without " + needed})
		}
	}
}

func (p *parameters) warnOfUnknown() {
	unknown := slices.DeleteFunc(slices.Sorted(maps.Keys(p.values)), func(name string) bool { return slices.Contains(Parameters, name) })
	for _, name := range unknown[:min(len(unknown), maxNamedUnknown)] {
		p.warnings = append(p.warnings, Warning{Code: unrecognized, Message: name + " is not a parameter of a dynamic link, and is ignored"})
	}
}
