package visitstore

import (
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"gorm.io/gorm"

	"signpost/domain/account"
	"signpost/domain/analytics/visit"
	"signpost/domain/link"
	"signpost/infra/store/db"
)

// idsBetween returns the ids among which the visits of a range of time lie. A zero time leaves that end open.
func idsBetween(q *gorm.DB, from, to time.Time) (ids idRange, err error) {
	if from.IsZero() && to.IsZero() {
		return idRange{1, math.MaxInt64}, nil
	}
	end := int64(math.MaxInt64)
	if !to.IsZero() {
		end = to.UnixMilli()
	}
	err = q.Raw("SELECT COALESCE(MIN(first_id), 1), COALESCE(MAX(last_id), 0) FROM visit_quarters WHERE start >= ? AND start <= ?",
		quarterOf(from), (end-1)/1000).Row().Scan(&ids.first, &ids.last)
	return ids, err
}

// FilteredVisits selects from the table visits. It leaves out the filter's limit.
func (s *Store) FilteredVisits(ctx context.Context, workspace account.WorkspaceID, filter visit.Filter) (*gorm.DB, error) {
	ids, err := idsBetween(s.Read(ctx), filter.From, filter.To)
	if filter.Before != 0 {
		ids.last = min(ids.last, filter.Before-1)
	}
	query := s.Read(ctx).Table("visits").Where("id > ? AND id <= ?", max(filter.After, ids.first-1), ids.last).
		Where(Where(workspace, filter.Filters))
	where := func(set bool, condition string, value any) {
		if set {
			query = query.Where(condition, value)
		}
	}
	where(!filter.From.IsZero(), "at >= ?", filter.From.UnixMilli())
	where(!filter.To.IsZero(), "at < ?", filter.To.UnixMilli())
	where(len(filter.Kinds) > 0, "kind IN ?", filter.Kinds)
	where(filter.Bot != nil, "bot = ?", filter.Bot)
	return query, s.Translate(err)
}

// Visits implements visit.Store.
func (s *Store) Visits(ctx context.Context, workspace account.WorkspaceID, filter visit.Filter) ([]visit.Visit, error) {
	query, err := s.FilteredVisits(ctx, workspace, filter)
	if err != nil {
		return nil, err
	}
	order := "id"
	if filter.Newest {
		order = "id DESC"
	}
	return s.loadVisits(ctx, query.Order(order).Limit(filter.Limit), "v."+order)
}

// OwnsLink implements dimension.Links.
func (s *Store) OwnsLink(ctx context.Context, workspace account.WorkspaceID, id link.ID) error {
	var owned int64
	return db.Found(s.Read(ctx).Raw("SELECT id FROM links WHERE id = ? AND workspace_id = ?", id, workspace).Scan(&owned), "link")
}

// LastVisit implements visit.Store.
func (s *Store) LastVisit(ctx context.Context, workspace account.WorkspaceID) (last visit.ID, err error) {
	err = s.Read(ctx).Raw("SELECT COALESCE(MAX(id), 0) FROM visits WHERE workspace_id = ?", workspace).Scan(&last).Error
	return last, err
}

// VisitsByID leaves out the visits that have expired.
func (s *Store) VisitsByID(ctx context.Context, workspace account.WorkspaceID, ids []int64) ([]visit.Visit, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return s.loadVisits(ctx, s.Read(ctx).Table("visits").Where(s.In("id", ids)).Where("workspace_id + 0 = ?", workspace), "v.id")
}

// loadVisits reads the rows that a query on visits selects, with their long texts and their links' keys.
func (s *Store) loadVisits(ctx context.Context, rows *gorm.DB, order string) (visits []visit.Visit, err error) {
	var v visit.Visit
	var at db.Millis
	columns := []string{
		"v.id", "v.link_id", "v.at", "v.bot", "v.qr", "COALESCE(l.domain_id, 0)", "COALESCE(l.key, '')",
		"COALESCE(d.value, '')", "COALESCE(r.value, '')", "COALESCE(u.value, '')", "v.suspect",
	}
	// As plain integers, which database/sql fills without reflection.
	fields := []any{
		(*int64)(&v.ID), (*int64)(&v.LinkID), (*int64)(&at), &v.Bot, &v.QR, (*int64)(&v.DomainID), &v.Key,
		&v.Destination, &v.Referrer, &v.UserAgent, &v.SuspectReason,
	}
	for _, column := range textColumns {
		columns, fields = append(columns, "v."+column.name), append(fields, column.field(&v.Facts))
	}
	err = s.ScanEach(s.Read(ctx).Raw(`
		SELECT `+strings.Join(columns, ", ")+` FROM (?) AS v
		LEFT JOIN links l ON l.id = v.link_id
		LEFT JOIN texts d ON d.id = v.destination_id
		LEFT JOIN texts r ON r.id = v.referrer_id
		LEFT JOIN texts u ON u.id = v.user_agent_id
		ORDER BY `+order, rows), func() {
		v.At, v.Suspect = at.Time(), v.SuspectReason != ""
		visits = append(visits, v)
	}, fields...)
	if err != nil {
		return nil, fmt.Errorf("reading visits: %w", err)
	}
	return visits, nil
}
