package webhookstore

import (
	"context"
	"crypto/sha256"

	"gorm.io/gorm"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/link"
	"signpost/domain/webhook"
	"signpost/infra/store/db"
)

type endpointRow struct {
	ID            webhook.EndpointID
	WorkspaceID   account.WorkspaceID
	URLHash       []byte
	URL           string
	Secret        string
	CreatedAt     db.Millis `gorm:"autoCreateTime:false"`
	FormerSecret  string
	FormerUntil   db.Millis
	Subscribed    bool
	Events        []webhook.EventType `gorm:"serializer:json"`
	LinkIDs       []link.ID           `gorm:"serializer:json"`
	Bots          bool
	Headers       map[string]string `gorm:"serializer:json"`
	BatchSize     int
	State         webhook.State
	SucceededAt   db.Millis
	FailingSince  db.Millis
	Failures      int
	NextRequestAt db.Millis
	ResumedAt     db.Millis
	GapFrom       db.Millis
	GapTo         db.Millis
	CreatorID     account.UserID

	Backlog      int64     `gorm:"->"`
	OldestQueued db.Millis `gorm:"->"`
	CreatedBy    string    `gorm:"->"`
	Orphaned     bool      `gorm:"->"`
}

func (endpointRow) TableName() string { return "endpoints" }

func (r *endpointRow) subscription() webhook.Subscription {
	return webhook.Subscription{Events: r.Events, LinkIDs: r.LinkIDs, Bots: r.Bots}
}

func (r *endpointRow) endpoint() webhook.Endpoint {
	endpoint := webhook.Endpoint{
		ID: r.ID, WorkspaceID: r.WorkspaceID, URL: r.URL, CreatedAt: r.CreatedAt.Time(),
		Secret: r.Secret, FormerSecret: r.FormerSecret, FormerSecretUntil: r.FormerUntil.Time(),
		Subscription: r.subscription(), Headers: r.Headers, BatchSize: r.BatchSize, State: r.State, Backlog: r.Backlog,
		Health: webhook.Health{
			SucceededAt: r.SucceededAt.Time(), FailingSince: r.FailingSince.Time(), Failures: r.Failures,
			NextRequestAt: r.NextRequestAt.Time(), ResumedAt: r.ResumedAt.Time(),
		},
		Gap:       webhook.Gap{From: r.GapFrom.Time(), To: r.GapTo.Time()},
		CreatorID: r.CreatorID, CreatedBy: r.CreatedBy, Orphaned: r.Orphaned,
	}
	if r.OldestQueued != 0 {
		endpoint.BacklogExpiresAt = r.OldestQueued.Time().Add(webhook.QueuedFor)
	}
	return endpoint
}

func endpointsOf(rows []endpointRow) []webhook.Endpoint {
	endpoints := make([]webhook.Endpoint, len(rows))
	for i := range rows {
		endpoints[i] = rows[i].endpoint()
	}
	return endpoints
}

// endpointURL is what makes an endpoint unique. The index is on its hash, since a URL can outgrow an index entry.
type endpointURL struct {
	workspace account.WorkspaceID
	url       string
}

func (u endpointURL) hash() []byte {
	sum := sha256.Sum256([]byte(u.workspace.String() + " " + u.url))
	return sum[:]
}

const (
	endpointIsOrphaned = `(creator_id <> 0 AND NOT EXISTS (
		SELECT 1 FROM members m JOIN users u ON u.id = m.user_id
		WHERE m.workspace_id = endpoints.workspace_id AND m.user_id = creator_id AND m.role <> 'viewer' AND NOT u.disabled))`
	endpointColumns = `endpoints.*,
		(SELECT COALESCE(SUM(size), 0) FROM queued_batches WHERE endpoint_id = endpoints.id) AS backlog,
		(SELECT COALESCE(MIN(created_at), 0) FROM (
			SELECT created_at FROM queued_batches WHERE endpoint_id = endpoints.id AND fixed = TRUE UNION ALL SELECT created_at FROM (
				SELECT created_at FROM queued_batches WHERE endpoint_id = endpoints.id AND fixed = FALSE ORDER BY due_at LIMIT 1
			) AS first_due
		) AS candidates) AS oldest_queued,
		COALESCE((SELECT email FROM users WHERE users.id = creator_id), '') AS created_by, ` + endpointIsOrphaned + " AS orphaned"
)

func endpointsIn(q *gorm.DB, workspace account.WorkspaceID) *gorm.DB {
	return q.Where("workspace_id = ?", workspace).Select(endpointColumns)
}

func takeEndpoint(q *gorm.DB, workspace account.WorkspaceID, id webhook.EndpointID) (webhook.Endpoint, error) {
	var row endpointRow
	err := db.Found(endpointsIn(q, workspace).Where("id = ?", id).Take(&row), "endpoint")
	return row.endpoint(), err
}

// Endpoint implements webhook.Store.
func (s *Store) Endpoint(ctx context.Context, workspace account.WorkspaceID, id webhook.EndpointID) (webhook.Endpoint, error) {
	return takeEndpoint(s.Read(ctx), workspace, id)
}

// Endpoints implements webhook.Store.
func (s *Store) Endpoints(ctx context.Context, workspace account.WorkspaceID, filter webhook.EndpointFilter) ([]webhook.Endpoint, error) {
	query := endpointsIn(s.Read(ctx), workspace).Where("id > ?", filter.After)
	if filter.Orphaned {
		query = query.Where(endpointIsOrphaned)
	}
	var rows []endpointRow
	err := query.Order("id").Limit(filter.Limit).Find(&rows).Error
	return endpointsOf(rows), err
}

// OwnerEmails implements webhook.Owners.
func (s *Store) OwnerEmails(ctx context.Context, workspace account.WorkspaceID) (emails []string, err error) {
	err = s.Read(ctx).Raw(`
		SELECT u.email FROM members m JOIN users u ON u.id = m.user_id
		WHERE m.workspace_id = ? AND m.role = ? AND NOT u.disabled`, workspace, account.Owner).Scan(&emails).Error
	return emails, err
}

func findEndpoint(t *db.Tx, wanted endpointURL) (id webhook.EndpointID, err error) {
	err = t.Raw("SELECT id FROM endpoints WHERE url_hash = ?", wanted.hash()).Scan(&id).Error
	return id, err
}

// addEndpoint needs the lock on links, which keeps two transactions from both finding none for a URL.
func addEndpoint(t *db.Tx, wanted endpointURL, creator account.UserID) (id webhook.EndpointID, err error) {
	err = t.Raw(`
		INSERT INTO endpoints (workspace_id, url_hash, url, secret, created_at, creator_id) VALUES (?, ?, ?, ?, ?, ?) RETURNING id`,
		wanted.workspace, wanted.hash(), wanted.url, webhook.NewSecret(), db.NowMillis(), creator).Scan(&id).Error
	return id, err
}

// endpointTx implements webhook.Tx.
type endpointTx struct {
	*db.Tx
	workspace account.WorkspaceID
}

// WriteEndpoints implements webhook.Store.
func (s *Store) WriteEndpoints(ctx context.Context, workspace account.WorkspaceID, write func(webhook.Tx) error) error {
	return s.Write(ctx, func(t *db.Tx) error {
		return db.InOrder(t.AwaitLinks, func() error { return lockQueue(t) }, func() error { return write(endpointTx{Tx: t, workspace: workspace}) })
	})
}

func (t endpointTx) Endpoint(id webhook.EndpointID) (webhook.Endpoint, error) {
	return takeEndpoint(t.DB, t.workspace, id)
}

func (t endpointTx) EndpointIDAt(url string) (webhook.EndpointID, error) {
	return findEndpoint(t.Tx, endpointURL{t.workspace, url})
}

func (t endpointTx) Add(url string) (webhook.Endpoint, error) {
	id, err := addEndpoint(t.Tx, endpointURL{t.workspace, url}, 0)
	if err != nil {
		return webhook.Endpoint{}, err
	}
	return t.Endpoint(id)
}

func (t endpointTx) Update(e webhook.Endpoint) error {
	hash := endpointURL{t.workspace, e.URL}.hash()
	taken, err := db.Exists(t.Table("endpoints").Where("url_hash = ? AND id <> ?", hash, e.ID))
	if err != nil {
		return err
	}
	if taken {
		return &fault.Error{Kind: fault.Conflict, Field: "url", Message: "belongs to another endpoint"}
	}
	return t.Select("*").Updates(&endpointRow{
		ID: e.ID, WorkspaceID: t.workspace, URLHash: hash, URL: e.URL, CreatedAt: db.MillisOf(e.CreatedAt),
		Secret: e.Secret, FormerSecret: e.FormerSecret, FormerUntil: db.MillisOf(e.FormerSecretUntil),
		Subscribed: len(e.Events) > 0, Events: e.Events, LinkIDs: e.LinkIDs, Bots: e.Bots,
		Headers: e.Headers, BatchSize: e.BatchSize, State: e.State,
		SucceededAt: db.MillisOf(e.SucceededAt), FailingSince: db.MillisOf(e.FailingSince), Failures: e.Failures,
		NextRequestAt: db.MillisOf(e.NextRequestAt), ResumedAt: db.MillisOf(e.ResumedAt),
		GapFrom: db.MillisOf(e.Gap.From), GapTo: db.MillisOf(e.Gap.To), CreatorID: e.CreatorID,
	}).Error
}

func (t endpointTx) Delete(id webhook.EndpointID) error {
	return db.Found(t.Exec("DELETE FROM endpoints WHERE workspace_id = ? AND id = ?", t.workspace, id), "endpoint")
}

func (t endpointTx) CountSubscribed() (count int64, err error) {
	err = t.Table("endpoints").Where("subscribed AND workspace_id = ?", t.workspace).Count(&count).Error
	return count, err
}

func (t endpointTx) CountLinks(ids []link.ID) (count int64, err error) {
	err = t.Table("links").Where("workspace_id = ?", t.workspace).Where(db.Among(t.Conn, "id", ids)).Count(&count).Error
	return count, err
}

func (t endpointTx) NamedByLink(id webhook.EndpointID) (named bool, err error) {
	err = t.Raw("SELECT EXISTS (SELECT 1 FROM links WHERE endpoint_id <> 0 AND endpoint_id = ? AND NOT deleted)", id).Scan(&named).Error
	return named, err
}

func (t endpointTx) Queue(id webhook.EndpointID, events []webhook.EventID) error {
	return queueEvents(t.Tx, eventsByEndpoint{id: events}, 0)
}

func (t endpointTx) QueueAgain(id webhook.EndpointID, events []webhook.EventID) error {
	at := db.NowMillis()
	waiting := t.Exec("UPDATE queued_batches SET due_at = ? WHERE endpoint_id = ? AND fixed AND event_ids = ?",
		at, id, webhook.FormatEventIDs(events))
	if waiting.Error != nil {
		return waiting.Error
	}
	var batches []endpointBatch
	if waiting.RowsAffected == 0 {
		batches = []endpointBatch{{id, webhook.QueuedBatch{Events: events, CreatedAt: at.Time(), DueAt: at.Time(), Fixed: true}}}
	}
	return db.InOrder(func() error { return insertBatches(t.Tx, batches) }, func() error { return reschedule(t.Tx, []int64{int64(id)}) })
}
