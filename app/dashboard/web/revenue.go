package web

import "signpost/domain/base/money"

// PerClick writes one currency's revenue for each click, or "" where that rounds to nothing.
func PerClick(revenue money.Sums, currency money.Currency, clicks int64) string {
	amount := revenue.Per(clicks)[currency]
	if amount == 0 {
		return ""
	}
	return currency.Format(amount) + " a click"
}
