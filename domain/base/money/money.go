// Package money counts in whole minor units, such as cents, and never adds two currencies together.
package money

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/currency"
)

// Currency is an ISO 4217 code in upper case.
type Currency string

// newCurrencies were introduced after the tables of x/text were generated.
var newCurrencies = []string{"MRU", "SLE", "UYW", "VED", "VES", "XCG", "ZWG"}

// decimals has the currencies whose minor unit is not a hundredth, by ISO 4217. Payment providers count in these,
// while x/text gives the decimals that people write: none for the rupiah, which would be off by a factor of 100.
var decimals = map[Currency]int{
	"BIF": 0, "CLP": 0, "DJF": 0, "GNF": 0, "ISK": 0, "JPY": 0, "KMF": 0, "KRW": 0, "PYG": 0,
	"RWF": 0, "UGX": 0, "UYI": 0, "VND": 0, "VUV": 0, "XAF": 0, "XOF": 0, "XPF": 0,
	"BHD": 3, "IQD": 3, "JOD": 3, "KWD": 3, "LYD": 3, "OMR": 3, "TND": 3,
	"CLF": 4, "UYW": 4,
}

// ParseCurrency takes a code in any letter case.
func ParseCurrency(text string) (Currency, bool) {
	code := strings.ToUpper(strings.TrimSpace(text))
	unit, err := currency.ParseISO(code)
	known := err == nil && unit != currency.XXX && unit != currency.XTS
	return Currency(code), known || slices.Contains(newCurrencies, code)
}

// Decimals is how many digits the currency's minor unit takes.
func (c Currency) Decimals() int {
	if digits, ok := decimals[c]; ok {
		return digits
	}
	return 2
}

// Format writes minor units for people: 129900 is "1,299.00 EUR", or "129,900 JPY".
func (c Currency) Format(amount int64) string {
	major := float64(amount) / math.Pow10(c.Decimals())
	return humanize.FormatFloat("#,###."+strings.Repeat("#", c.Decimals()), major) + " " + string(c)
}

// Sums holds an amount for each currency.
type Sums map[Currency]int64

// MarshalJSON writes no sums as an empty object, so that a client need not look out for null.
func (s Sums) MarshalJSON() ([]byte, error) {
	if s == nil {
		s = Sums{}
	}
	return json.Marshal(map[Currency]int64(s))
}

// Add adds to one currency's sum.
func (s *Sums) Add(in Currency, amount int64) {
	if *s == nil {
		*s = Sums{}
	}
	(*s)[in] += amount
}

// Per divides each sum, to the nearest minor unit. It is empty for a count of 0.
func (s Sums) Per(count int64) (shares Sums) {
	if count == 0 {
		return nil
	}
	for in, amount := range s {
		shares.Add(in, int64(math.Round(float64(amount)/float64(count))))
	}
	return shares
}

// String lists the sums in the order of their codes.
func (s Sums) String() string {
	var written []string
	for _, in := range slices.Sorted(maps.Keys(s)) {
		written = append(written, in.Format(s[in]))
	}
	return strings.Join(written, " · ")
}
