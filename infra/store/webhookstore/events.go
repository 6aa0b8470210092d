package webhookstore

import (
	"context"
	"slices"
	"time"

	"signpost/domain/account"
	"signpost/domain/analytics/visit"
	"signpost/domain/link"
	"signpost/domain/webhook"
	"signpost/infra/store/db"
)

// Events implements webhook.Queue.
func (s *Store) Events(ctx context.Context, workspace account.WorkspaceID, ids []webhook.EventID) (found webhook.StoredEvents, err error) {
	var visitIDs, linkEventIDs []int64
	for _, id := range ids {
		if id.IsVisit {
			visitIDs = append(visitIDs, id.Row)
		} else {
			linkEventIDs = append(linkEventIDs, id.Row)
		}
	}
	if found.Visits, err = s.visits.VisitsByID(ctx, workspace, visitIDs); err != nil {
		return found, err
	}
	if found.Conversions, err = s.conversions.ConversionsByID(ctx, workspace, linkEventIDs); err != nil {
		return found, err
	}
	found.LinkEvents, err = s.linkEventsByID(ctx, workspace, linkEventIDs)
	return found, err
}

func (s *Store) linkEventsByID(ctx context.Context, workspace account.WorkspaceID, ids []int64) (events []webhook.LinkEvent, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	var id int64
	var eventType webhook.EventType
	var at db.Millis
	var body []byte
	query := s.Read(ctx).Table("link_events").Select("id, type, at, link").Where("workspace_id = ?", workspace).Where(s.In("id", ids))
	err = s.ScanEach(query, func() {
		events = append(events, webhook.LinkEvent{ID: webhook.LinkEventID(id), Type: eventType, At: at.Time(), Link: body})
	}, &id, &eventType, &at, &body)
	return events, err
}

// PastEvents implements webhook.Store.
func (s *Store) PastEvents(ctx context.Context, endpoint webhook.Endpoint, from, to time.Time, limit int) ([]webhook.EventID, error) {
	var events []webhook.EventID
	var id int64
	var eventType webhook.EventType
	var about link.ID
	query := s.Read(ctx).Table("link_events").Select("id, type, link_id").
		Where("workspace_id = ? AND at >= ? AND at < ?", endpoint.WorkspaceID, from.UnixMilli(), to.UnixMilli()).Order("at, id")
	err := s.ScanEach(query, func() {
		if len(events) < limit && endpoint.Wants(eventType, about) {
			events = append(events, webhook.LinkEventID(id))
		}
	}, &id, &eventType, &about)
	if err != nil {
		return nil, err
	}
	conversions, err := s.pastConversions(ctx, &endpoint, from, to, limit-len(events))
	if err != nil {
		return nil, err
	}
	visits, err := s.pastVisits(ctx, &endpoint, from, to, limit-len(events)-len(conversions))
	return slices.Concat(events, conversions, visits), err
}

func (s *Store) pastVisits(ctx context.Context, endpoint *webhook.Endpoint, from, to time.Time, limit int) (events []webhook.EventID, err error) {
	if limit <= 0 {
		return nil, nil
	}
	var naming []link.ID
	err = s.Read(ctx).Raw("SELECT id FROM links WHERE endpoint_id <> 0 AND endpoint_id = ? ORDER BY id", endpoint.ID).Scan(&naming).Error
	if err != nil {
		return nil, err
	}
	visits, err := s.visits.FilteredVisits(ctx, endpoint.WorkspaceID, visit.Filter{From: from, To: to})
	if err != nil {
		return nil, err
	}
	var id int64
	var facts visit.Facts
	err = s.ScanEach(visits.Select("id, link_id, kind, bot").Order("id"), func() {
		_, named := slices.BinarySearch(naming, facts.LinkID)
		if len(events) < limit && endpoint.WantsVisit(&facts, named) {
			events = append(events, webhook.VisitEventID(visit.ID(id)))
		}
	}, &id, (*int64)(&facts.LinkID), (*string)(&facts.Kind), &facts.Bot)
	return events, err
}
