package conversionstore

import (
	"context"
	"fmt"
	"time"

	"gorm.io/gorm"

	"signpost/domain/analytics/split"
	"signpost/domain/base/money"
	"signpost/domain/link"
	"signpost/infra/store/db"
)

// SplitResults implements split.Store. An app's open has no visitor, so there the click stands for one.
func (s *Store) SplitResults(ctx context.Context, id link.ID, since time.Time) (map[string]split.Result, error) {
	clicks := gorm.Expr(`
		SELECT click_id, variant, COALESCE(CAST(visitor AS TEXT), click_id) AS person
		FROM tracked_clicks WHERE link_id = ? AND variant <> '' AND at >= ? AND suspect = ''`, id, db.MillisOf(since))
	var variant string
	var counts split.Counts
	var currency money.Currency
	var revenue int64
	results := map[string]split.Result{}
	err := db.InOrder(func() error {
		return s.ScanEach(s.Read(ctx).Raw(`
			SELECT k.variant, COUNT(DISTINCT person), COUNT(DISTINCT CASE WHEN c.type <> 'refund' THEN person END)
			FROM (?) AS k LEFT JOIN conversions c USING (click_id) GROUP BY k.variant`, clicks),
			func() { results[variant] = split.Result{Counts: counts} }, &variant, &counts.Visitors, &counts.Converted)
	}, func() error {
		return s.ScanEach(s.Read(ctx).Raw(`
			SELECT k.variant, c.currency, CAST(SUM(CASE WHEN c.type = 'refund' THEN -c.amount ELSE c.amount END) AS BIGINT)
			FROM (?) AS k JOIN conversions c USING (click_id) WHERE c.type <> 'lead' GROUP BY k.variant, c.currency`, clicks),
			func() {
				result := results[variant]
				result.Revenue.Add(currency, revenue)
				results[variant] = result
			}, &variant, &currency, &revenue)
	})
	if err != nil {
		return nil, fmt.Errorf("reading the results of a split: %w", err)
	}
	return results, nil
}
