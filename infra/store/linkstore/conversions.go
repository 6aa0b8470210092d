package linkstore

import (
	"context"

	"signpost/domain/base/money"
	"signpost/domain/link"
	"signpost/infra/store/db"
)

// ConversionTotals implements link.Store.
func (s *Store) ConversionTotals(ctx context.Context, ids []link.ID) (map[link.ID]link.ConversionTotals, error) {
	var id link.ID
	var currency money.Currency
	var leads, sales, revenue int64
	totals := map[link.ID]link.ConversionTotals{}
	query := s.Read(ctx).Table("link_conversions").Select("link_id, currency, leads, sales, revenue").
		Where(db.Among(s.DB, "link_id", ids))
	return totals, s.ScanEach(query, func() {
		sum := totals[id]
		sum.Leads += leads
		sum.Sales += sales
		if currency != "" {
			sum.Revenue.Add(currency, revenue)
		}
		totals[id] = sum
	}, &id, &currency, &leads, &sales, &revenue)
}
