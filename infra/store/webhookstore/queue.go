package webhookstore

import (
	"encoding/json"
	"fmt"
	"slices"

	"signpost/domain/account"
	"signpost/domain/analytics/visit"
	"signpost/domain/base/weburl"
	"signpost/domain/link"
	"signpost/domain/webhook"
	"signpost/infra/store/accountstore"
	"signpost/infra/store/db"
)

// AttachEndpoints sets each link's EndpointID from its WebhookURL, making the endpoint if it is missing.
func AttachEndpoints(t *db.Tx, links []*link.Link, author func(i int) *account.Actor) (err error) {
	ids := map[endpointURL]webhook.EndpointID{}
	for i, l := range links {
		wanted := endpointURL{l.WorkspaceID, l.WebhookURL}
		if l.WebhookURL != "" && ids[wanted] == 0 {
			if ids[wanted], err = endpointOfLink(t, wanted, author(i)); err != nil {
				return err
			}
		}
		l.EndpointID = ids[wanted]
	}
	return nil
}

// endpointOfLink notes a new endpoint in the audit log, since visits will leave the server through it.
func endpointOfLink(t *db.Tx, wanted endpointURL, author *account.Actor) (id webhook.EndpointID, err error) {
	if id, err = findEndpoint(t, wanted); err != nil || id != 0 {
		return id, err
	}
	if id, err = addEndpoint(t, wanted, author.UserID); err != nil {
		return 0, err
	}
	subject := fmt.Sprintf("endpoint %s on %s, as a link's webhookUrl", id, weburl.Host(wanted.url))
	return id, accountstore.AddAuditEntry(t.DB, wanted.workspace, account.NewAuditEntry(*author, account.WebhookAdded, subject))
}

type subscriber struct {
	id webhook.EndpointID
	// A disabled endpoint is queued nothing, but link events are stored for it, so that it can replay them.
	disabled bool
	webhook.Subscription
}

// audience is the endpoints that may want the events of a transaction.
type audience struct {
	subscribed map[account.WorkspaceID][]*subscriber
	// others have no events of their own, and get only the visits of links that name them.
	others map[webhook.EndpointID]*subscriber
}

func audienceOf(t *db.Tx, workspaces, named []int64) (audience, error) {
	const selection = "SELECT id, workspace_id, state, events, link_ids, bots FROM endpoints WHERE "
	var rows []endpointRow
	err := t.Raw(selection+"subscribed AND ? UNION ALL "+selection+"NOT subscribed AND ?",
		t.Conn.In("workspace_id", workspaces), t.Conn.In("id", named)).Scan(&rows).Error
	found := audience{subscribed: map[account.WorkspaceID][]*subscriber{}, others: map[webhook.EndpointID]*subscriber{}}
	for i := range rows {
		row := &rows[i]
		if endpoint := (&subscriber{row.ID, row.State == webhook.Disabled, row.subscription()}); len(row.Events) > 0 {
			found.subscribed[row.WorkspaceID] = append(found.subscribed[row.WorkspaceID], endpoint)
		} else {
			found.others[row.ID] = endpoint
		}
	}
	return found, err
}

// QueueVisitEvents runs in the transaction that stores the records, whose ids count up from first.
func QueueVisitEvents(t *db.Tx, first visit.ID, records []visit.Record) error {
	workspaces, named := map[account.WorkspaceID]bool{}, map[webhook.EndpointID]bool{}
	for i := range records {
		workspaces[records[i].WorkspaceID], named[records[i].EndpointID] = true, true
	}
	audience, err := audienceOf(t, db.NumbersOf(workspaces), db.NumbersOf(named))
	if err != nil || len(audience.subscribed)+len(audience.others) == 0 {
		return err
	}
	events, byWorkspace := eventsByEndpoint{}, map[account.WorkspaceID][]int{}
	for i := range records {
		record := &records[i]
		if to := audience.others[record.EndpointID]; to != nil && to.wantsVisit(record) {
			events[to.id] = append(events[to.id], webhook.VisitEventID(first+visit.ID(i)))
		}
		if len(audience.subscribed[record.WorkspaceID]) > 0 {
			byWorkspace[record.WorkspaceID] = append(byWorkspace[record.WorkspaceID], i)
		}
	}
	for workspace, indexes := range byWorkspace {
		events.addVisits(audience.subscribed[workspace], first, records, indexes)
	}
	return queueEvents(t, events, 0)
}

func (s *subscriber) wantsVisit(record *visit.Record) bool {
	return !s.disabled && s.WantsVisit(&record.Facts, s.id == record.EndpointID)
}

// addVisits lets endpoints that want the same visits share one list, since a hundred copies would take tens of megabytes.
func (e eventsByEndpoint) addVisits(subscribers []*subscriber, first visit.ID, records []visit.Record, indexes []int) {
	var lists [][]webhook.EventID
	wanted := make([]webhook.EventID, 0, len(indexes))
	for _, to := range subscribers {
		wanted = wanted[:0]
		for _, i := range indexes {
			if to.wantsVisit(&records[i]) {
				wanted = append(wanted, webhook.VisitEventID(first+visit.ID(i)))
			}
		}
		if len(wanted) == 0 {
			continue
		}
		same := slices.IndexFunc(lists, func(list []webhook.EventID) bool { return slices.Equal(list, wanted) })
		if same < 0 {
			same, lists = len(lists), append(lists, slices.Clone(wanted))
		}
		e[to.id] = lists[same]
	}
}

// QueueLinkEvents runs in the transaction that changes the links.
func QueueLinkEvents(t *db.Tx, event webhook.EventType, links []*link.Link) error {
	workspaces := map[account.WorkspaceID]bool{}
	for _, l := range links {
		workspaces[l.WorkspaceID] = true
	}
	audience, err := audienceOf(t, db.NumbersOf(workspaces), nil)
	if err != nil {
		return err
	}
	var wanted []*link.Link
	var recipients [][]*subscriber
	for _, l := range links {
		var interested []*subscriber
		for _, to := range audience.subscribed[l.WorkspaceID] {
			if to.Wants(event, l.ID) {
				interested = append(interested, to)
			}
		}
		if len(interested) > 0 {
			wanted, recipients = append(wanted, l), append(recipients, interested)
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	first, err := insertLinkEvents(t, event, wanted)
	if err != nil {
		return err
	}
	events := eventsByEndpoint{}
	t.BeforeCommit(func() error { return queueEvents(t, events, 0) })
	for i, interested := range recipients {
		for _, to := range interested {
			if !to.disabled {
				events[to.id] = append(events[to.id], webhook.LinkEventID(first+int64(i)))
			}
		}
	}
	return nil
}

func insertLinkEvents(t *db.Tx, event webhook.EventType, links []*link.Link) (first int64, err error) {
	bodies := make([][]byte, len(links))
	for i, l := range links {
		if bodies[i], err = json.Marshal(l); err != nil {
			return 0, err
		}
	}
	last, err := t.Advance("link_events", len(links))
	if err != nil {
		return 0, err
	}
	first, at := last-int64(len(links))+1, int64(db.NowMillis())
	return first, t.InsertRows(db.Into("link_events", len(links)).
		Number("id", func(i int) int64 { return first + int64(i) }).
		Number("workspace_id", func(i int) int64 { return int64(links[i].WorkspaceID) }).
		Number("link_id", func(i int) int64 { return int64(links[i].ID) }).
		Number("at", func(int) int64 { return at }).
		Text("type", func(int) string { return string(event) }).
		Text("link", func(i int) string { return string(bodies[i]) }))
}
