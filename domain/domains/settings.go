package domains

import (
	"cmp"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"signpost/domain/base/fault"
	"signpost/domain/base/plaintext"
	"signpost/domain/base/weburl"
)

// Limits on a domain's allowlist for long links.
const (
	MaxLongLinkPatterns = 50
	MaxPatternChars     = 500
)

// Settings are what a domain's workspace can edit.
type Settings struct {
	RootURL          string   `json:"rootUrl,omitempty" doc:"Where a visitor of / goes."`
	NotFoundURL      string   `json:"notFoundUrl,omitempty" doc:"Where a visitor of an unknown key goes, in place of a 404."`
	SecondHost       string   `json:"secondHost,omitempty" doc:"Another verified domain of the workspace, with no links. It serves this domain's keys, so that a button can fire a universal link."`
	LongLinkPatterns []string `json:"longLinkPatterns,omitempty" doc:"RE2 patterns, one of which each destination of a Firebase long link must match whole. With none, long links are refused."`
	Brand            Brand    `json:"brand,omitzero" doc:"Shown on the domain's pages, and on shared reports."`
}

func (s *Settings) clean(on ID) error {
	if on == BaseID && s.RootURL != "" {
		return fault.Field("rootUrl", "cannot be set on the base domain, whose / is the dashboard")
	}
	s.LongLinkPatterns = slices.DeleteFunc(s.LongLinkPatterns, func(pattern string) bool { return strings.TrimSpace(pattern) == "" })
	if len(s.LongLinkPatterns) > MaxLongLinkPatterns {
		return fault.Field("longLinkPatterns", "holds more than %d patterns", MaxLongLinkPatterns)
	}
	for i := range s.LongLinkPatterns {
		field := fmt.Sprintf("longLinkPatterns[%d]", i)
		if err := plaintext.Line(field, &s.LongLinkPatterns[i], MaxPatternChars); err != nil {
			return err
		}
		// By itself, or a stray bracket could break out of the anchors.
		if _, err := regexp.Compile(s.LongLinkPatterns[i]); err != nil {
			return fault.Field(field, "is not a regular expression: %s", strings.TrimPrefix(err.Error(), "error parsing regexp: "))
		}
	}
	_, err := s.compilePatterns()
	return cmp.Or(
		fault.At("longLinkPatterns", err),
		s.Brand.clean(),
		cleanOptional("rootUrl", &s.RootURL, weburl.Clean),
		cleanOptional("notFoundUrl", &s.NotFoundURL, weburl.Clean),
		cleanOptional("secondHost", &s.SecondHost, cleanHost),
	)
}

// compilePatterns anchors each at both ends, so that https://shop\.example does not let in shop.example.evil.
func (s *Settings) compilePatterns() (patterns []*regexp.Regexp, err error) {
	patterns = make([]*regexp.Regexp, len(s.LongLinkPatterns))
	for i, pattern := range s.LongLinkPatterns {
		if patterns[i], err = regexp.Compile(`^(?:` + pattern + `)$`); err != nil {
			return nil, err
		}
	}
	return patterns, nil
}

func cleanOptional(field string, text *string, clean func(string) (string, error)) (err error) {
	if *text = strings.TrimSpace(*text); *text != "" {
		*text, err = clean(*text)
	}
	return fault.At(field, err)
}

// cleanHost also takes a host that was pasted with its scheme.
func cleanHost(typed string) (string, error) {
	typed = strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(typed)), "https://"), "http://")
	host, err := weburl.ASCIIHost(strings.TrimSuffix(strings.TrimSuffix(typed, "/"), "."))
	if _, notAddress := netip.ParseAddr(host); err != nil || notAddress == nil || !strings.Contains(host, ".") || strings.HasSuffix(host, ".") {
		return "", errNoHostName
	}
	return host, nil
}
