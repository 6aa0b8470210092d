package dimension_test

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/analytics/dimension"
	"signpost/domain/base/fault"
)

func parse(t *testing.T, query string) (dimension.Filters, error) {
	values, err := url.ParseQuery(query)
	require.NoError(t, err)
	return dimension.ParseFilters(values)
}

func TestFiltersAreReadAsTheyAreMeant(t *testing.T) {
	filters, err := parse(t, "country=de&country=AT&country=DE&tag=&qr=true&referrer=m.facebook.com&source=(none)&exclude=destination:https://a.example/&exclude=linkId:7")
	require.NoError(t, err)
	assert.Equal(t, dimension.Filters{
		{Dimension: dimension.Link, Values: []string{"7"}, Excludes: true},
		{Dimension: dimension.Destination, Values: []string{"https://a.example/"}, Excludes: true},
		{Dimension: dimension.Referrer, Values: []string{"Facebook"}},
		{Dimension: dimension.QR, Values: []string{"qr"}},
		{Dimension: dimension.Source, Values: []string{""}},
		{Dimension: dimension.Country, Values: []string{"AT", "DE"}},
	}, filters)
}

func TestABadFilterIsNamed(t *testing.T) {
	for query, field := range map[string]string{
		"country=Germany": "country", "platform=tv": "platform", "suspect=maybe": "suspect", "source=%00": "source",
		"exclude=US": "exclude", "exclude=planet:Mars": "exclude", "exclude=country:USA": "exclude", "qr=(none)": "qr",
	} {
		_, err := parse(t, query)
		require.True(t, fault.Is(err, fault.Invalid), query)
		assert.Equal(t, field, fault.As(err).Field, query)
	}
}

func FuzzFiltersSurviveTheirOwnQuery(f *testing.F) {
	f.Add("country=de&exclude=source:&exclude=link:3&tag=+a&referrer=www.www.x.com&city=(none)&language=(NONE)")
	f.Fuzz(func(t *testing.T, query string) {
		values, _ := url.ParseQuery(query)
		filters, err := dimension.ParseFilters(values)
		if err != nil {
			require.True(t, fault.Is(err, fault.Invalid))
			return
		}
		again, err := dimension.ParseFilters(filters.Query())
		require.NoError(t, err)
		assert.Equal(t, filters, again)
	})
}
