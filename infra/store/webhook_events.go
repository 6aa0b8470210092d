package store

import (
	"context"
	"slices"
	"time"

	"signpost/domain/account"
	"signpost/domain/link"
	"signpost/domain/stats"
	"signpost/domain/visit"
	"signpost/domain/webhook"
)

// Events implements webhook.Queue.
func (s *Store) Events(ctx context.Context, workspace account.WorkspaceID, ids []webhook.EventID) ([]visit.Visit, []webhook.LinkEvent, error) {
	var visitIDs, linkEventIDs []int64
	for _, id := range ids {
		if id.IsVisit() {
			visitIDs = append(visitIDs, int64(id))
		} else {
			linkEventIDs = append(linkEventIDs, int64(-id))
		}
	}
	visits, err := s.visitsByID(ctx, workspace, visitIDs)
	if err != nil {
		return nil, nil, err
	}
	linkEvents, err := s.linkEventsByID(ctx, workspace, linkEventIDs)
	return visits, linkEvents, err
}

func (s *Store) visitsByID(ctx context.Context, workspace account.WorkspaceID, ids []int64) ([]visit.Visit, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	query := s.read(ctx).Table("visits").Where("workspace_id = ?", workspace)
	// A busy endpoint's visits mostly follow each other, and one range is cheaper than a look-up for each.
	if first, last := slices.Min(ids), slices.Max(ids); last-first < int64(len(ids)) {
		return s.findVisits(ctx, query.Where("id BETWEEN ? AND ?", first, last))
	}
	return s.findVisits(ctx, query.Where(s.dialect.in("id", ids)))
}

func (s *Store) linkEventsByID(ctx context.Context, workspace account.WorkspaceID, ids []int64) (events []webhook.LinkEvent, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	var id webhook.EventID
	var eventType webhook.EventType
	var at millis
	var body []byte
	query := s.read(ctx).Table("link_events").Select("id, type, at, link").Where("workspace_id = ?", workspace).Where(s.dialect.in("id", ids))
	err = s.scanEach(query, func() {
		events = append(events, webhook.LinkEvent{ID: -id, Type: eventType, At: at.time(), Link: body})
	}, &id, &eventType, &at, &body)
	return events, err
}

// PastEvents implements webhook.Store.
func (s *Store) PastEvents(ctx context.Context, endpoint webhook.Endpoint, from, to time.Time, limit int) ([]webhook.EventID, error) {
	var events []webhook.EventID
	var id webhook.EventID
	var eventType webhook.EventType
	var about link.ID
	query := s.read(ctx).Table("link_events").Select("id, type, link_id").
		Where("workspace_id = ? AND at >= ? AND at < ?", endpoint.WorkspaceID, from.UnixMilli(), to.UnixMilli()).Order("at, id")
	err := s.scanEach(query, func() {
		if len(events) < limit && endpoint.Wants(eventType, about) {
			events = append(events, -id)
		}
	}, &id, &eventType, &about)
	if err != nil {
		return nil, err
	}
	visits, err := s.pastVisits(ctx, &endpoint, from, to, limit-len(events))
	return append(events, visits...), err
}

func (s *Store) pastVisits(ctx context.Context, endpoint *webhook.Endpoint, from, to time.Time, limit int) ([]webhook.EventID, error) {
	rows, err := s.read(ctx).Raw(`
		SELECT id, link_id, flags, link_id IN (SELECT id FROM links WHERE endpoint_id <> 0 AND endpoint_id = ?)
		FROM visits WHERE workspace_id = ? AND at >= ? AND at < ?
			AND id >= (SELECT MIN(first_id) FROM visit_quarters WHERE start >= ?)
			AND id <= (SELECT MAX(last_id) FROM visit_quarters WHERE start <= ?)
		ORDER BY id`,
		endpoint.ID, endpoint.WorkspaceID, from.UnixMilli(), to.UnixMilli(), startOf(from, stats.Quarter), to.Unix()).Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var events []webhook.EventID
	var id, linkID, flags int64
	var named bool
	for len(events) < limit && rows.Next() {
		if err := rows.Scan(&id, &linkID, &flags, &named); err != nil {
			return nil, err
		}
		facts := visit.Facts{LinkID: link.ID(linkID)}
		if applyFlags(flags, &facts); endpoint.WantsVisit(&facts, named) {
			events = append(events, webhook.EventID(id))
		}
	}
	return events, s.translate(rows.Err())
}
