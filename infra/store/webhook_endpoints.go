package store

import (
	"context"
	"crypto/sha256"

	"gorm.io/gorm"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/link"
	"signpost/domain/webhook"
	"signpost/domain/webhook/packed"
)

type endpointRow struct {
	ID           webhook.EndpointID
	WorkspaceID  account.WorkspaceID
	URLHash      []byte
	URL          string
	Secret       string
	CreatedAt    millis `gorm:"autoCreateTime:false"`
	FormerSecret string
	FormerUntil  millis
	Subscribed   bool
	Events       []webhook.EventType `gorm:"serializer:json"`
	LinkIDs      []link.ID           `gorm:"serializer:json"`
	Bots         bool
	Headers      map[string]string `gorm:"serializer:json"`
	BatchSize    int
	State        webhook.State
	SucceededAt  millis
	FailingSince millis
	Failures     int
	RestingUntil millis
	ResumedAt    millis
	GapFrom      millis
	GapTo        millis
	CreatorID    account.UserID

	Backlog      int64  `gorm:"->"`
	OldestQueued millis `gorm:"->"`
	CreatedBy    string `gorm:"->"`
	Orphaned     bool   `gorm:"->"`
}

func (endpointRow) TableName() string { return "endpoints" }

func (r *endpointRow) subscription() webhook.Subscription {
	return webhook.Subscription{Events: r.Events, LinkIDs: r.LinkIDs, Bots: r.Bots}
}

func (r *endpointRow) endpoint() webhook.Endpoint {
	endpoint := webhook.Endpoint{
		ID: r.ID, WorkspaceID: r.WorkspaceID, URL: r.URL, CreatedAt: r.CreatedAt.time(),
		Secret: r.Secret, FormerSecret: r.FormerSecret, FormerSecretUntil: r.FormerUntil.time(),
		Subscription: r.subscription(), Headers: r.Headers, BatchSize: r.BatchSize, State: r.State, Backlog: r.Backlog,
		Health: webhook.Health{
			SucceededAt: r.SucceededAt.time(), FailingSince: r.FailingSince.time(), Failures: r.Failures,
			NextRequestAt: r.RestingUntil.time(), ResumedAt: r.ResumedAt.time(),
		},
		Gap:       webhook.Gap{From: r.GapFrom.time(), To: r.GapTo.time()},
		CreatorID: r.CreatorID, CreatedBy: r.CreatedBy, Orphaned: r.Orphaned,
	}
	if r.OldestQueued != 0 {
		endpoint.BacklogExpiresAt = r.OldestQueued.time().Add(webhook.QueuedFor)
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
		(SELECT COALESCE(SUM(size), 0) FROM parcels WHERE endpoint_id = endpoints.id) AS backlog,
		(SELECT COALESCE(MIN(created_at), 0) FROM (
			SELECT created_at FROM parcels WHERE endpoint_id = endpoints.id AND sealed = TRUE UNION ALL SELECT created_at FROM (
				SELECT created_at FROM parcels WHERE endpoint_id = endpoints.id AND sealed = FALSE ORDER BY due_at LIMIT 1
			) AS first_due
		) AS candidates) AS oldest_queued,
		COALESCE((SELECT email FROM users WHERE users.id = creator_id), '') AS created_by, ` + endpointIsOrphaned + " AS orphaned"
)

func endpointsIn(db *gorm.DB, workspace account.WorkspaceID) *gorm.DB {
	return db.Where("workspace_id = ?", workspace).Select(endpointColumns)
}

func takeEndpoint(db *gorm.DB, workspace account.WorkspaceID, id webhook.EndpointID) (webhook.Endpoint, error) {
	var row endpointRow
	err := found(endpointsIn(db, workspace).Where("id = ?", id).Take(&row), "endpoint")
	return row.endpoint(), err
}

// Endpoint implements webhook.Store.
func (s *Store) Endpoint(ctx context.Context, workspace account.WorkspaceID, id webhook.EndpointID) (webhook.Endpoint, error) {
	return takeEndpoint(s.read(ctx), workspace, id)
}

// Endpoints implements webhook.Store.
func (s *Store) Endpoints(ctx context.Context, workspace account.WorkspaceID, after webhook.EndpointID, limit int) ([]webhook.Endpoint, error) {
	var rows []endpointRow
	err := endpointsIn(s.read(ctx), workspace).Where("id > ?", after).Order("id").Limit(limit).Find(&rows).Error
	return endpointsOf(rows), err
}

// OrphanedEndpoints implements webhook.Store.
func (s *Store) OrphanedEndpoints(
	ctx context.Context, workspace account.WorkspaceID, after webhook.EndpointID, limit int,
) ([]webhook.Endpoint, error) {
	var rows []endpointRow
	err := endpointsIn(s.read(ctx), workspace).Where("id > ? AND "+endpointIsOrphaned, after).Order("id").Limit(limit).Find(&rows).Error
	return endpointsOf(rows), err
}

// OwnerEmails implements webhook.Owners.
func (s *Store) OwnerEmails(ctx context.Context, workspace account.WorkspaceID) (emails []string, err error) {
	err = s.read(ctx).Raw(`
		SELECT u.email FROM members m JOIN users u ON u.id = m.user_id
		WHERE m.workspace_id = ? AND m.role = ? AND NOT u.disabled`, workspace, account.Owner).Scan(&emails).Error
	return emails, err
}

func (t *tx) findEndpoint(wanted endpointURL) (id webhook.EndpointID, err error) {
	err = t.Raw("SELECT id FROM endpoints WHERE url_hash = ?", wanted.hash()).Scan(&id).Error
	return id, err
}

// ensureEndpoint needs the lock on links, which keeps two transactions from both finding nothing.
func (t *tx) ensureEndpoint(wanted endpointURL, creator account.UserID) (id webhook.EndpointID, err error) {
	if id, err = t.findEndpoint(wanted); err != nil || id != 0 {
		return id, err
	}
	err = t.Raw(`
		INSERT INTO endpoints (workspace_id, url_hash, url, secret, created_at, creator_id) VALUES (?, ?, ?, ?, ?, ?) RETURNING id`,
		wanted.workspace, wanted.hash(), wanted.url, webhook.NewSecret(), nowMillis(), creator).Scan(&id).Error
	return id, err
}

// endpointTx implements webhook.Tx.
type endpointTx struct {
	*tx
	workspace account.WorkspaceID
}

// WriteEndpoints implements webhook.Store.
func (s *Store) WriteEndpoints(ctx context.Context, workspace account.WorkspaceID, write func(webhook.Tx) error) error {
	return s.write(ctx, func(t *tx) error {
		return inOrder(t.awaitLinks, t.lockQueue, func() error { return write(endpointTx{tx: t, workspace: workspace}) })
	})
}

func (t endpointTx) Endpoint(id webhook.EndpointID) (webhook.Endpoint, error) {
	return takeEndpoint(t.DB, t.workspace, id)
}

func (t endpointTx) EndpointIDAt(url string) (webhook.EndpointID, error) {
	return t.findEndpoint(endpointURL{t.workspace, url})
}

func (t endpointTx) Ensure(url string) (webhook.Endpoint, error) {
	id, err := t.ensureEndpoint(endpointURL{t.workspace, url}, 0)
	if err != nil {
		return webhook.Endpoint{}, err
	}
	return t.Endpoint(id)
}

func (t endpointTx) Update(e webhook.Endpoint) error {
	hash := endpointURL{t.workspace, e.URL}.hash()
	taken, err := exists(t.Table("endpoints").Where("url_hash = ? AND id <> ?", hash, e.ID))
	if err != nil {
		return err
	}
	if taken {
		return &fault.Error{Kind: fault.Conflict, Field: "url", Message: "belongs to another endpoint"}
	}
	return t.Select("*").Updates(&endpointRow{
		ID: e.ID, WorkspaceID: t.workspace, URLHash: hash, URL: e.URL, CreatedAt: millisOf(e.CreatedAt),
		Secret: e.Secret, FormerSecret: e.FormerSecret, FormerUntil: millisOf(e.FormerSecretUntil),
		Subscribed: len(e.Events) > 0, Events: e.Events, LinkIDs: e.LinkIDs, Bots: e.Bots,
		Headers: e.Headers, BatchSize: e.BatchSize, State: e.State,
		SucceededAt: millisOf(e.SucceededAt), FailingSince: millisOf(e.FailingSince), Failures: e.Failures,
		RestingUntil: millisOf(e.NextRequestAt), ResumedAt: millisOf(e.ResumedAt),
		GapFrom: millisOf(e.Gap.From), GapTo: millisOf(e.Gap.To), CreatorID: e.CreatorID,
	}).Error
}

func (t endpointTx) Delete(id webhook.EndpointID) error {
	return found(t.Exec("DELETE FROM endpoints WHERE workspace_id = ? AND id = ?", t.workspace, id), "endpoint")
}

func (t endpointTx) CountSubscribed() (count int64, err error) {
	err = t.Table("endpoints").Where("subscribed AND workspace_id = ?", t.workspace).Count(&count).Error
	return count, err
}

func (t endpointTx) CountLinks(ids []link.ID) (count int64, err error) {
	err = t.Table("links").Where("workspace_id = ?", t.workspace).Where(among(t.store, "id", ids)).Count(&count).Error
	return count, err
}

func (t endpointTx) NamedByLink(id webhook.EndpointID) (named bool, err error) {
	err = t.Raw("SELECT EXISTS (SELECT 1 FROM links WHERE endpoint_id <> 0 AND endpoint_id = ? AND NOT deleted)", id).Scan(&named).Error
	return named, err
}

func (t endpointTx) Queue(id webhook.EndpointID, events []webhook.EventID) error {
	return t.queueEvents(eventsByEndpoint{id: events})
}

func (t endpointTx) QueueAgain(id webhook.EndpointID, events []webhook.EventID) error {
	at := nowMillis()
	waiting := t.Exec("UPDATE parcels SET due_at = ? WHERE endpoint_id = ? AND sealed AND events = ?", at, id, packed.Pack(events))
	if waiting.Error != nil {
		return waiting.Error
	}
	var batches []endpointBatch
	if waiting.RowsAffected == 0 {
		batches = []endpointBatch{{id, webhook.QueuedBatch{Events: events, CreatedAt: at.time(), DueAt: at.time(), Fixed: true}}}
	}
	return inOrder(func() error { return t.insertBatches(batches) }, func() error { return t.reschedule([]int64{int64(id)}) })
}
