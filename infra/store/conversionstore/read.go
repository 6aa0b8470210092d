package conversionstore

import (
	"context"
	"fmt"

	"gorm.io/gorm"

	"signpost/domain/account"
	"signpost/domain/analytics/conversion"
	"signpost/infra/store/db"
	"signpost/infra/store/visitstore"
)

// Filtered selects from the table conversions. It leaves out the filter's page.
func (s *Store) Filtered(ctx context.Context, workspace account.WorkspaceID, filter conversion.Filter) *gorm.DB {
	query := s.Read(ctx).Table("conversions").Where(visitstore.Where(workspace, filter.Filters))
	if !filter.From.IsZero() {
		query = query.Where("at >= ?", filter.From.UnixMilli())
	}
	if !filter.To.IsZero() {
		query = query.Where("at < ?", filter.To.UnixMilli())
	}
	if len(filter.Types) > 0 {
		query = query.Where("type IN ?", filter.Types)
	}
	if filter.CustomerID != "" {
		query = query.Where("customer_id = ?", filter.CustomerID)
	}
	return query
}

// Conversions implements conversion.Store.
func (s *Store) Conversions(ctx context.Context, workspace account.WorkspaceID, filter conversion.Filter) ([]conversion.Detail, error) {
	query := s.Filtered(ctx, workspace, filter)
	if filter.Newest {
		return s.load(ctx, db.NewestFirst(query, "id", filter.After, filter.Limit), "c.id DESC")
	}
	return s.load(ctx, query.Where("id > ?", filter.After).Order("id").Limit(filter.Limit), "c.id")
}

// ConversionsByID leaves out the ids that are no conversion's.
func (s *Store) ConversionsByID(ctx context.Context, workspace account.WorkspaceID, ids []int64) ([]conversion.Detail, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return s.load(ctx, s.Read(ctx).Table("conversions").Where(s.In("id", ids)).Where("workspace_id + 0 = ?", workspace), "c.id")
}

// load reads the rows that a query on conversions selects, with their destinations and their links' keys.
func (s *Store) load(ctx context.Context, rows *gorm.DB, order string) (found []conversion.Detail, err error) {
	var c conversion.Detail
	var at db.Millis
	query := s.Read(ctx).Raw(`
		SELECT c.id, c.link_id, c.at, c.type, c.amount, c.currency, c.event_id, c.customer_id, c.name, c.click_id,
			c.click_pending, COALESCE(l.domain_id, 0), COALESCE(l.key, ''), COALESCE(d.value, ''),
			c.variant, c.referrer_site, c.platform, c.os, c.browser, c.in_app, c.country, c.region, c.city, c.language,
			c.qr, c.suspect <> '', c.shared_by, c.params,
			c.utm_source, c.utm_medium, c.utm_campaign, c.utm_term, c.utm_content
		FROM (?) AS c LEFT JOIN links l ON l.id = c.link_id LEFT JOIN texts d ON d.id = c.destination_id
		ORDER BY `+order, rows)
	err = s.ScanEach(query, func() { c.At = at.Time(); found = append(found, c) },
		&c.ID, &c.LinkID, &at, &c.Type, &c.Amount, &c.Currency, &c.EventID, &c.CustomerID, &c.Name, &c.ClickID,
		&c.ClickPending, &c.DomainID, &c.Key, &c.Destination,
		&c.Variant, &c.Referrer, &c.Platform, &c.OS, &c.Browser, &c.InApp, &c.Country, &c.Region, &c.City, &c.Language,
		&c.QR, &c.Suspect, &c.SharedBy, &c.Params,
		&c.UTM.Source, &c.UTM.Medium, &c.UTM.Campaign, &c.UTM.Term, &c.UTM.Content)
	if err != nil {
		return nil, fmt.Errorf("reading conversions: %w", err)
	}
	return found, nil
}
