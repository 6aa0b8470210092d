package link

import (
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"net/url"
	"slices"
	"strings"

	"signpost/domain/base/fault"
	"signpost/domain/base/weburl"
	"signpost/domain/link/key"
)

// maxPlaceholderUses bounds how much one visitor's values can grow a link.
const maxPlaceholderUses = 200

// Pattern returns the link's key as a pattern, or nil if it is an ordinary one.
func (l *Link) Pattern() key.Pattern {
	return key.PatternOf(l.Key)
}

// FilledWith returns the ordinary link that a pattern's link is at one path.
func (l *Link) FilledWith(path string, values key.Values) *Link {
	filled := *l
	filled.Key, filled.Params = path, values
	filled.Rules, filled.Split, filled.SplitHistory = slices.Clone(l.Rules), slices.Clone(l.Split), slices.Clone(l.SplitHistory)
	for _, field := range filled.URLs() {
		*field.Value = weburl.Fill(*field.Value, values)
	}
	// A variant's letter is found by its URL.
	for i, url := range l.SplitHistory {
		filled.SplitHistory[i] = weburl.Fill(url, values)
	}
	filled.fillTexts()
	return &filled
}

func (l *Link) fillTexts() {
	fill := func(text string) string {
		return weburl.FillText(text, l.Params, func(value string) string { return value })
	}
	l.Preview.Title, l.Preview.Description = fill(l.Preview.Title), fill(l.Preview.Description)
	l.Preview.HeadHTML = weburl.FillText(l.Preview.HeadHTML, l.Params, html.EscapeString)
	l.Data = maps.Clone(l.Data)
	for name, text := range l.Data {
		l.Data[name] = fill(text)
	}
	// These become values of dimensions, which are indexed and so must stay short.
	for _, label := range [...]*string{&l.SharedBy, &l.UTM.Source, &l.UTM.Medium, &l.UTM.Campaign, &l.UTM.Term, &l.UTM.Content} {
		if *label = fill(*label); len(*label) > MaxUTMChars {
			*label = fmt.Sprintf("%.*s", MaxUTMChars, *label)
		}
	}
}

// CheckPlaceholders refuses a pattern's link whose URLs name a value that its key lacks, or put one where it could
// change where they lead. Braces in an ordinary link mean nothing.
func (l *Link) CheckPlaceholders() error {
	names := l.Pattern().Names()
	if names == nil {
		return nil
	}
	encoded, err := json.Marshal(l.Spec)
	if len(weburl.Placeholder.FindAll(encoded, maxPlaceholderUses+1)) > maxPlaceholderUses {
		return fault.New(fault.Invalid, "the link uses placeholders more than %d times", maxPlaceholderUses)
	}
	for _, field := range l.URLs() {
		for _, found := range weburl.Placeholder.FindAllStringSubmatch(*field.Value, -1) {
			if field.Value == &l.WebhookURL {
				return fault.Field(field.Name, "takes no placeholder; each event has the values in params")
			}
			if !slices.Contains(names, found[1]) {
				return fault.Field(field.Name, "has %s, which the key does not; to keep braces, write %%7B and %%7D", found[0])
			}
		}
		if err := weburl.CheckPlaceholders(*field.Value, l.Pattern().Rest()); err != nil {
			return fault.At(field.Name, err)
		}
	}
	return err
}

// checkPattern is all that can be said of a pattern's link without the store.
func (s *Service) checkPattern(l *Link) error {
	pattern := l.Pattern()
	if pattern == nil {
		return nil
	}
	if pattern.Prefix() == "" && s.domains.ByID(l.DomainID).WorkspaceID != l.WorkspaceID {
		return fault.Field("key", "starts with a placeholder, which only the workspace that owns the domain can do")
	}
	for _, field := range l.URLs() {
		place, here := s.domains.PlaceOf(*field.Value)
		if here && (weburl.Placeholder.MatchString(place.Path) || pattern.Match(place.Path) != nil || pattern.Match(place.Path+"/") != nil) {
			return fault.At(field.Name, ErrLoop)
		}
	}
	return l.CheckPlaceholders()
}

// URLAt returns the link's address for a QR code. A pattern needs one of its paths for that.
func (l *Link) URLAt(path string) (string, error) {
	pattern := l.Pattern()
	if pattern == nil {
		return l.ShortURL, nil
	}
	if path = strings.TrimPrefix(strings.TrimSpace(path), "/"); pattern.Match(path) == nil {
		return "", fault.Field("path", "must match the link's pattern, as %s does", pattern.Example())
	}
	return strings.TrimSuffix(l.ShortURL, l.Key) + (&url.URL{Path: path}).EscapedPath(), nil
}
