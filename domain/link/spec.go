package link

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"time"

	"signpost/domain/base/fault"
	"signpost/domain/base/plaintext"
	"signpost/domain/base/weburl"
	"signpost/domain/link/preview"
)

// Limits on a link's descriptive fields.
const (
	MaxTitleChars    = 300
	MaxTags          = 20
	MaxTagChars      = 60
	MaxSharedByChars = 200
)

// Spec is what a link does: everything that its owner can edit but its key and password.
// Its JSON is stored and hashed, so new fields go at the end and are left out when empty.
type Spec struct {
	URL              string          `json:"url" doc:"Where everyone goes whom nothing else catches." example:"https://shop.example/sale"`
	Title            string          `json:"title,omitempty" doc:"A name for your own lists; visitors never see it."`
	Tags             []string        `json:"tags,omitempty"`
	DesktopURL       string          `json:"desktopUrl,omitempty"`
	IOS              IOS             `json:"ios,omitzero"`
	Android          Android         `json:"android,omitzero"`
	Preview          preview.Preview `json:"preview,omitzero" doc:"What chats show. With none, the destination's own is fetched."`
	WebhookURL       string          `json:"webhookUrl,omitempty" doc:"Gets a signed POST for each visit."`
	UTM              UTM             `json:"utm,omitzero"`
	ForwardQuery     *bool           `json:"forwardQuery,omitempty" doc:"true passes the visitor's whole query on, and false none of it. Left out, utm_ values and ad click ids are passed on."`
	Rules            []Rule          `json:"rules,omitempty" doc:"The first rule that matches decides."`
	Split            []Variant       `json:"split,omitempty" doc:"Shares out the visitors who would go to url."`
	StartsAt         time.Time       `json:"startsAt,omitzero" doc:"Until then the link answers 404."`
	ExpiresAt        time.Time       `json:"expiresAt,omitzero" doc:"From then on the link answers 410, or leads to endedUrl."`
	MaxClicks        int64           `json:"maxClicks,omitempty" doc:"How many people get through before the link ends."`
	EndedURL         string          `json:"endedUrl,omitempty" doc:"Where visitors go while the link is paused, and once it has expired or reached its cap."`
	Archived         bool            `json:"archived,omitempty" doc:"Hides the link from lists. It goes on working."`
	Data             Data            `json:"data,omitempty" doc:"Your own names and values, which the app gets when it resolves the link. At most 50, and 4 KB in all."`
	Paused           bool            `json:"paused,omitempty" doc:"While it is set the link leads to endedUrl, or answers 404."`
	ExternalID       string          `json:"externalId,omitempty" doc:"The link's id in your own system. No two links of a workspace have the same."`
	TrackConversions *bool           `json:"trackConversions,omitempty" doc:"Adds sp_click=ID to where a person is sent, for POST /conversions. Left out, as the workspace says."`
	SharedBy         string          `json:"sharedBy,omitempty" doc:"Your app's id for the user who shared the link. Installs return it, and reports rank by it."`
	DesktopQR        bool            `json:"desktopQr,omitempty" doc:"Desktop visitors get a page with the preview and a code to scan."`
}

// ForwardsWholeQuery reports whether every parameter of a visitor's query belongs to the destination.
func (s *Spec) ForwardsWholeQuery() bool {
	return s.ForwardQuery != nil && *s.ForwardQuery
}

// URLField is one of a link's URLs.
type URLField struct {
	// Name is the field's JSON path.
	Name  string
	Value *string
	// WebOnly fields cannot hold an app's scheme.
	WebOnly bool
}

// URLs returns every URL that is set, and every one that must be.
func (s *Spec) URLs() []URLField {
	fields := slices.DeleteFunc([]URLField{
		{Name: "url", Value: &s.URL},
		{Name: "desktopUrl", Value: &s.DesktopURL},
		{Name: "endedUrl", Value: &s.EndedURL},
		{Name: "preview.image", Value: &s.Preview.Image, WebOnly: true},
		{Name: "webhookUrl", Value: &s.WebhookURL, WebOnly: true},
		{Name: "ios.deepLink", Value: &s.IOS.DeepLink},
		{Name: "ios.fallbackUrl", Value: &s.IOS.FallbackURL},
		{Name: "ios.ipadFallbackUrl", Value: &s.IOS.IPadFallbackURL},
		{Name: "android.deepLink", Value: &s.Android.DeepLink},
		{Name: "android.fallbackUrl", Value: &s.Android.FallbackURL},
	}, func(field URLField) bool { return *field.Value == "" && field.Name != "url" })
	for i := range s.Rules {
		fields = append(fields, URLField{Name: fmt.Sprintf("rules[%d].url", i), Value: &s.Rules[i].URL})
	}
	for i := range s.Split {
		fields = append(fields, URLField{Name: fmt.Sprintf("split[%d].url", i), Value: &s.Split[i].URL})
	}
	return fields
}

// Destinations yields the URLs that a visitor can be sent to.
func (s *Spec) Destinations() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, field := range s.URLs() {
			if !field.WebOnly && !yield(*field.Value) {
				return
			}
		}
	}
}

// Clean checks the spec, and puts it in the one form that equal requests share.
func (s *Spec) Clean() (err error) {
	if s.Preview, err = s.Preview.Clean(); err != nil {
		return err
	}
	return cmp.Or(
		s.cleanTargeting(),
		s.cleanURLs(),
		s.cleanApps(),
		plaintext.Line("title", &s.Title, MaxTitleChars),
		plaintext.Line("externalId", &s.ExternalID, MaxExternalIDChars),
		plaintext.Line("sharedBy", &s.SharedBy, MaxSharedByChars),
		cleanTags("tags", &s.Tags),
		s.UTM.Clean(),
		s.cleanLimits(),
	)
}

func (s *Spec) cleanURLs() (err error) {
	for _, field := range s.URLs() {
		clean := weburl.Clean
		if field.WebOnly {
			clean = weburl.CleanWeb
		}
		if *field.Value, err = clean(*field.Value); err != nil {
			return fault.At(field.Name, err)
		}
	}
	return nil
}

func cleanTags(field string, tags *[]string) error {
	if len(*tags) > MaxTags {
		return fault.Field(field, "holds more than %d tags", MaxTags)
	}
	var clean []string
	for _, tag := range *tags {
		if err := plaintext.Line(field, &tag, MaxTagChars); err != nil {
			return err
		}
		if tag != "" && !slices.Contains(clean, tag) {
			clean = append(clean, tag)
		}
	}
	*tags = clean
	return nil
}

func (s *Spec) cleanLimits() error {
	if s.MaxClicks < 0 {
		return fault.Field("maxClicks", "must not be negative")
	}
	return cleanWindow("startsAt", &s.StartsAt, "expiresAt", &s.ExpiresAt)
}

func cleanWindow(startField string, start *time.Time, endField string, end *time.Time) error {
	if err := cmp.Or(cleanTime(startField, start), cleanTime(endField, end)); err != nil {
		return err
	}
	if !start.IsZero() && !end.IsZero() && !end.After(*start) {
		return fault.Field(endField, "must be after %s", startField)
	}
	return nil
}

func cleanTime(field string, at *time.Time) error {
	*at = at.UTC()
	if !at.IsZero() && (at.Year() < 1970 || at.Year() > 9999) {
		return fault.Field(field, "must be in the years 1970 to 9999")
	}
	return nil
}
