package money_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"signpost/domain/base/money"
)

func TestAnAmountIsWrittenInItsCurrencysScale(t *testing.T) {
	t.Parallel()
	for want, sums := range map[string]money.Sums{
		"1,299.00 EUR":         {"EUR": 129900},
		"129,900 JPY":          {"JPY": 129900},
		"1.005 KWD":            {"KWD": 1005},
		"150.00 IDR":           {"IDR": 15000},
		"-0.05 EUR · 0.10 USD": {"USD": 10, "EUR": -5},
		"9,999,999,999.99 USD": {"USD": 999_999_999_999},
		"0.33 EUR · 333 JPY":   money.Sums{"EUR": 100, "JPY": 1000}.Per(3),
		"":                     money.Sums{"EUR": 100}.Per(0),
	} {
		assert.Equal(t, want, sums.String())
	}
}

func TestOnlyACurrencysCodeIsTaken(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]bool{
		"EUR": true, "usd": true, "VES": true, "": false, "EURO": false, "€": false, "ABC": false, "XXX": false, "978": false,
	} {
		_, ok := money.ParseCurrency(text)
		assert.Equal(t, want, ok, text)
	}
}
