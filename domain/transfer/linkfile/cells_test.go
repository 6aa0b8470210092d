package linkfile

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSpellingsOfADate(t *testing.T) {
	dates := dateParser{orders: func() []DateOrder { return nil }, dayZero: ExcelDayZero}
	for want, spellings := range map[string][]string{
		"2024-08-15T19:03:00Z": {
			"2024-08-15T15:03:00-04:00", "2024-08-15 19:03", "2024-08-16T00:33:00+0530", "2024-08-15 19:03:00.000+00", "2024-08-15 19:03:00 +0000 UTC",
			"8/15/24 7:03 PM", "15.08.2024, 19:03", "Aug 15, 2024 at 7:03 pm", "Thu, 15 Aug 2024 19:03:00 GMT",
			"Thu Aug 15 2024 21:03:00 GMT+0200 (Central European Summer Time)", "45519.79375", "1723748580", "1723748580000", "1723748580000000",
		},
		"2024-08-15T00:00:00Z": {"2024/08/15", "20240815", "15-Aug-24", "August 15th, 2024", "2024年8月15日", "2024. 8. 15.", "8/15/2024 12:00 AM"},
		"2024-05-05T00:00:00Z": {"5/5/2024"},
		"2099-09-21T00:00:00Z": {"9/21/99", "Sept. 21, 2099", "Monday, 21st September 2099", "2099-SEP-21", "September 21 99"},
	} {
		for _, spelling := range spellings {
			got, err := dates.parse(spelling)
			assert.NoError(t, err, spelling)
			assert.Equal(t, want, got.Format(time.RFC3339), spelling)
		}
	}
	for _, bad := range []string{"soon", "2024", "31/02/2024", "2024-08-15 25:00", "2024-08-15 10:00 EST", "0000-00-00 00:00:00", "NaN"} {
		_, err := dates.parse(bad)
		assert.ErrorIs(t, err, errNotADate, bad)
	}
	_, err := dates.parse("01/02/2024")
	assert.ErrorIs(t, err, errAmbiguous)
}

func TestAnExpiryWithNoTimeIncludesItsDay(t *testing.T) {
	dates := dateParser{dayZero: ExcelDayZero}
	for want, spellings := range map[string][]string{
		"2024-08-15T23:59:59Z": {"2024-08-15", "20240815", "Aug 15, 2024", "45519"},
		"2024-08-15T00:00:00Z": {"2024-08-15T00:00:00Z", "8/15/2024 12:00 AM", "1723680000"},
		"2024-08-15T12:00:00Z": {"45519.5"},
	} {
		for _, spelling := range spellings {
			var rec Record
			assert.NoError(t, rec.set(fieldExpiresAt, spelling, dates), spelling)
			assert.Equal(t, want, rec.ExpiresAt.Format(time.RFC3339), spelling)
		}
	}
}

func TestTheOrderOfADateIsNotGuessed(t *testing.T) {
	for _, c := range []struct{ column, dates, want string }{
		{"date", "1/2/2024|13/2/2024", "2024-02-01"}, {"date", "1/2/2024|2/13/2024|2024-01-20", "2024-01-02"},
		{"date", "1/2/2024|45/2/2024", ""}, {"date", "1/2/2024|13/2/2024|2/13/2024", ""},
		{"date", "15.08.24", "2024-08-15"}, {"date", "24-08-15", ""}, {"date", "24年8月15日", "2024-08-15"},
		{"date", "24.03.09.", ""}, {"date", "24/03/09", ""}, {"date", "24.03.09.|09.03.2024", "2009-03-24"},
		{"expires", "27-01-15", ""}, {"expires", "27/01/15", ""}, {"expires", "27-1-15", ""},
		{"expires", "27年1月15日", "2027-01-15"}, {"expires", "27년 1월 15일", "2027-01-15"},
		{"expires", "27-01-15|35-06-01", "2027-01-15"}, {"expires", "15/01/27|31/12/2027", "2027-01-15"},
	} {
		file := "url," + c.column + "\nhttps://e.example," + strings.ReplaceAll(c.dates, "|", "\nhttps://e.example,")
		first := mustRead(t, file)[0]
		if c.want == "" {
			assert.ErrorContains(t, first.Err, "is ambiguous", c.dates)
			continue
		}
		require.NoError(t, first.Err, c.dates)
		assert.Equal(t, c.want, cmp.Or(first.ExpiresAt, first.CreatedAt).Format(time.DateOnly), c.dates)
	}
}

func TestADayOfCreationIsThatDayInEveryZone(t *testing.T) {
	created := mustRead(t, "url,createdAt\nhttps://e.example,2024-08-15")[0].CreatedAt
	for hours := -10; hours <= 13; hours++ {
		assert.Equal(t, 15, created.In(time.FixedZone("", hours*3600)).Day(), hours)
	}
}

func TestSpellingsOfACount(t *testing.T) {
	for _, spelling := range []string{"1200", "1,200", "1.200", "1\u00a0200", "1'200", "1200.0", "1.200,00", "1.2E3", "１２００"} {
		got, err := parseCount(spelling)
		assert.NoError(t, err, spelling)
		assert.EqualValues(t, 1200, got, spelling)
	}
	for _, bad := range []string{"-1", "1.5", "1,5", "1.2k", "NaN", "Inf"} {
		_, err := parseCount(bad)
		assert.ErrorIs(t, err, errNotACount, bad)
	}
}
