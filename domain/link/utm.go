package link

import (
	"net/url"
	"strings"

	"signpost/domain/base/plaintext"
	"signpost/domain/base/weburl"
)

// MaxUTMChars bounds each UTM value.
const MaxUTMChars = 200

// UTM holds the campaign parameters that are added to a link's web destinations.
type UTM struct {
	Source   string `json:"source,omitempty"`
	Medium   string `json:"medium,omitempty"`
	Campaign string `json:"campaign,omitempty"`
	Term     string `json:"term,omitempty"`
	Content  string `json:"content,omitempty"`
}

type utmField struct {
	name  string
	value *string
}

func (u *UTM) fields() [5]utmField {
	return [...]utmField{{"source", &u.Source}, {"medium", &u.Medium}, {"campaign", &u.Campaign}, {"term", &u.Term}, {"content", &u.Content}}
}

// Clean trims and checks the values.
func (u *UTM) Clean() error {
	for _, field := range u.fields() {
		if err := plaintext.Line("utm."+field.name, field.value, MaxUTMChars); err != nil {
			return err
		}
	}
	return nil
}

// Campaign returns the campaign that a link belongs to: its utm.campaign, or else the one that was pasted with its URL.
func (s *Spec) Campaign() string {
	utm := s.UTM
	utm.FillFrom(s.URL)
	return utm.Campaign
}

// FillFrom takes the values that are not set from a URL's query, cut to their limit.
func (u *UTM) FillFrom(address string) {
	if !strings.Contains(address, "utm_") {
		return
	}
	address, _, _ = strings.Cut(address, "#")
	_, query, _ := strings.Cut(address, "?")
	values, _ := url.ParseQuery(query) // a pair that does not parse holds no value
	for _, field := range u.fields() {
		if *field.value == "" {
			value := []rune(plaintext.Storable(values.Get("utm_" + field.name)))
			*field.value = string(value[:min(len(value), MaxUTMChars)])
		}
	}
}

// Query returns the values that are set as an encoded query, such as "utm_source=mail&utm_campaign=spring".
func (u *UTM) Query() string {
	var pairs []string
	for _, field := range u.fields() {
		if *field.value != "" {
			pairs = append(pairs, "utm_"+field.name+"="+weburl.Escape(*field.value))
		}
	}
	return strings.Join(pairs, "&")
}
