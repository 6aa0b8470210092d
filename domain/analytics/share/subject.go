package share

import (
	"cmp"
	"slices"

	"signpost/domain/analytics/dimension"
	"signpost/domain/base/plaintext"
	"signpost/domain/link"
)

// Subject picks the visits that meet every field that is set. Its zero value is the whole workspace.
type Subject struct {
	LinkID   link.ID `json:"linkId,omitempty"`
	Tag      string  `json:"tag,omitempty"`
	Campaign string  `json:"campaign,omitempty" doc:"The utm_campaign that the destination received."`
	Query    string  `json:"filters,omitempty" doc:"Further filters, as the query of /stats: source=mail&exclude=country:US."`
}

// SubjectOf returns the one subject that stands for some filters.
func SubjectOf(filters dimension.Filters) Subject {
	subject := Subject{LinkID: filters.Link(), Tag: filters.Single(dimension.Tag), Campaign: filters.Single(dimension.Campaign)}
	inFields := subject.Filters()
	subject.Query = slices.DeleteFunc(slices.Clone(filters), func(filter dimension.Filter) bool {
		return slices.ContainsFunc(inFields, func(field dimension.Filter) bool {
			return filter.Dimension == field.Dimension && !filter.Excludes && slices.Equal(filter.Values, field.Values)
		})
	}).Query().Encode()
	return subject
}

// Filters returns the subject as a report's filters.
func (s Subject) Filters() dimension.Filters {
	further, _ := dimension.ParseQuery(s.Query) // clean has checked it
	return slices.Concat(dimension.OnlyLink(s.LinkID), dimension.Only(dimension.Tag, s.Tag), dimension.Only(dimension.Campaign, s.Campaign), further)
}

// clean gives each way of writing a subject the same fields.
func (s *Subject) clean() error {
	if _, err := dimension.ParseQuery(s.Query); err != nil {
		return err
	}
	*s = SubjectOf(s.Filters())
	return cmp.Or(plaintext.Line("tag", &s.Tag, link.MaxTagChars), plaintext.Line("campaign", &s.Campaign, link.MaxUTMChars))
}
