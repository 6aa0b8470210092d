package visitstore

import (
	"context"
	"fmt"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
)

// latestWindow is how many of the server's visits are looked through where no one index leads to a query's latest.
const latestWindow = 20_000

// Totals implements stats.Store.
func (s *Store) Totals(ctx context.Context, query *stats.Query) (quarters []stats.Point, err error) {
	err = s.readReport(ctx, query, "totals", func(r *report) error {
		newVisitor := "new_in_workspace"
		if !query.IsWorkspace() {
			newVisitor = "new_on_link"
		}
		whole := timeRange{query.From.UnixMilli(), query.To.UnixMilli()}
		selects := []clause.Expr{gorm.Expr(`
			SELECT start, SUM(clicks), SUM(visitors), SUM(scans), SUM(bots), SUM(opens), SUM(installs)
			FROM rollup_totals WHERE ? GROUP BY start`, r.inRollUps(whole))}
		for _, part := range r.outsideRollUps(whole) {
			selects = append(selects, part.totals(nil, newVisitor, part.where))
		}
		var start int64
		var c stats.Counts
		return s.ScanEach(r.raw(unionAll(selects)), func() { quarters = append(quarters, stats.Point{Start: time.UnixMilli(start), Counts: c}) },
			&start, &c.Clicks, &c.Visitors, &c.Scans, &c.Bots, &c.Opens, &c.Installs)
	})
	return quarters, err
}

// Breakdown implements stats.Store.
func (s *Store) Breakdown(ctx context.Context, query *stats.Query) (lines []stats.Line, err error) {
	err = s.readReport(ctx, query, "a breakdown", func(r *report) error {
		by := query.By.Definition()
		if by.OfLink {
			by = stats.ByLink.Definition()
		}
		counted := gorm.Expr("SELECT value_id, value, CAST(SUM(clicks) AS BIGINT) AS clicks FROM (?) AS parts GROUP BY value_id, value",
			unionAll(r.clicks(by)))
		return r.raw(namedLines(query, counted)).Scan(&lines).Error
	})
	return lines, err
}

// clicks returns selects that together count each click of the query once.
func (r *report) clicks(by stats.Definition) (selects []clause.Expr) {
	periods := periodsOf(by, !r.IsWorkspace())
	whole := timeRange{r.From.UnixMilli(), r.To.UnixMilli()}
	if r.To.After(time.Now()) {
		whole.to += periods[0].Milliseconds() // nothing comes after now, so the last period may be taken whole
	}

	rest := []timeRange{whole}
	var covered timeRange
	for _, period := range periods {
		var edges []timeRange
		for _, part := range rest {
			inside := part.whole(period)
			if inside.from >= inside.to {
				edges = append(edges, part)
				continue
			}
			selects = append(selects, gorm.Expr("SELECT value_id, value, clicks FROM rollup_clicks WHERE dimension = ? AND hours = ? AND ?",
				by.Name, int64(period/time.Hour), r.inRollUps(inside)))
			edges = append(edges, timeRange{part.from, inside.from}, timeRange{inside.to, part.to})
		}
		rest, covered = edges, whole.whole(period)
	}

	parts := r.outsideRollUps(covered)
	for _, edge := range rest {
		parts = append(parts, r.allOf(edge)...)
	}
	for _, part := range parts {
		selects = append(selects, part.clicks(nil, by, part.where))
	}
	return selects
}

// namedLines keeps the values with most clicks, in the columns of a stats.Line.
func namedLines(query *stats.Query, counted clause.Expr) clause.Expr {
	top := gorm.Expr("SELECT * FROM (?) AS counted WHERE clicks > 0 ORDER BY clicks DESC, value_id, value LIMIT ?", counted, query.Limit)
	grouped := func(value, name, join string) clause.Expr {
		return gorm.Expr(fmt.Sprintf(`
			SELECT %s AS %s, CAST(SUM(clicks) AS BIGINT) AS clicks FROM (?) AS counted %s
			WHERE clicks > 0 GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ?`, value, name, join), counted, query.Limit)
	}
	switch query.By {
	case stats.ByLink:
		return gorm.Expr("SELECT value_id AS link_id, domain_id, key AS value, clicks FROM (?) AS top JOIN links ON id = value_id", top)
	case stats.ByDestination:
		return gorm.Expr("SELECT COALESCE(texts.value, '') AS value, clicks FROM (?) AS top LEFT JOIN texts ON id = value_id", top)
	case stats.ByTag:
		return grouped("COALESCE(tag, '')", "value", "LEFT JOIN link_tags ON link_id = value_id")
	case stats.ByCampaign:
		return grouped("campaign", "value", "JOIN links ON id = value_id")
	case stats.ByDomain:
		return grouped("domain_id", "domain_id", "JOIN links ON id = value_id")
	}
	return top
}

// AppEvents implements stats.Store. Roll-ups do not divide these by platform, so it reads the visits.
func (s *Store) AppEvents(ctx context.Context, query *stats.Query) (events []stats.PlatformEvents, err error) {
	err = s.readReport(ctx, query, "app events", func(r *report) error {
		var selects []clause.Expr
		for _, part := range r.allOf(timeRange{query.From.UnixMilli(), query.To.UnixMilli()}) {
			selects = append(selects, gorm.Expr("SELECT platform, kind, "+part.count+" AS visits FROM "+part.table+" WHERE kind <> 'web' AND ?", part.where))
		}
		return r.raw(gorm.Expr(`
			SELECT platform, kind, CAST(SUM(visits) AS BIGINT) AS count FROM (?) AS parts
			WHERE platform IS NOT NULL GROUP BY platform, kind`, unionAll(selects))).Scan(&events).Error
	})
	return events, err
}

// LatestVisits implements stats.Store.
func (s *Store) LatestVisits(ctx context.Context, query *stats.Query) ([]visit.Visit, error) {
	rows := s.Read(ctx).Table("visits").Order("id DESC").Limit(query.Limit)
	switch {
	case query.IsWorkspace():
		rows = rows.Where("workspace_id = ?", query.WorkspaceID)
	case len(query.LinkIDs) == 1:
		rows = rows.Where("link_id = ? AND link_id IN (?)", query.LinkIDs[0], pickedLinks(query))
	default:
		rows = rows.Where("workspace_id = ? AND id > (SELECT value FROM counters WHERE name = 'visits') - ?", query.WorkspaceID, latestWindow).
			Where("EXISTS (? AND links.id = visits.link_id)", pickedLinks(query))
	}
	return s.loadVisits(ctx, rows, "v.id DESC")
}
