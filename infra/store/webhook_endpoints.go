package store

import (
	"context"
	"crypto/sha256"

	"gorm.io/gorm"

	"signpost/domain/account"
	"signpost/domain/fault"
	"signpost/domain/link"
	"signpost/domain/packed"
	"signpost/domain/webhook"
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
	Backlog      int64 `gorm:"->"`
}

func (endpointRow) TableName() string { return "endpoints" }

func (r *endpointRow) subscription() webhook.Subscription {
	return webhook.Subscription{Events: r.Events, LinkIDs: r.LinkIDs, Bots: r.Bots}
}

func (r *endpointRow) endpoint() webhook.Endpoint {
	return webhook.Endpoint{
		ID: r.ID, WorkspaceID: r.WorkspaceID, URL: r.URL, CreatedAt: r.CreatedAt.time(),
		Secret: r.Secret, FormerSecret: r.FormerSecret, FormerSecretUntil: r.FormerUntil.time(),
		Subscription: r.subscription(), Headers: r.Headers, BatchSize: r.BatchSize, State: r.State, Backlog: r.Backlog,
		Health: webhook.Health{
			SucceededAt: r.SucceededAt.time(), FailingSince: r.FailingSince.time(), Failures: r.Failures, RestingUntil: r.RestingUntil.time(),
		},
	}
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

func endpointsIn(db *gorm.DB, workspace account.WorkspaceID) *gorm.DB {
	return db.Where("workspace_id = ?", workspace).
		Select("endpoints.*, (SELECT COALESCE(SUM(size), 0) FROM parcels WHERE endpoint_id = endpoints.id) AS backlog")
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

// OwnerEmails implements webhook.Owners.
func (s *Store) OwnerEmails(ctx context.Context, workspace account.WorkspaceID) (emails []string, err error) {
	err = s.read(ctx).Raw(`
		SELECT u.email FROM members m JOIN users u ON u.id = m.user_id
		WHERE m.workspace_id = ? AND m.role = ? AND NOT u.disabled`, workspace, account.Owner).Scan(&emails).Error
	return emails, err
}

// ensureEndpoint needs the turn to write links, which keeps two transactions from both finding nothing.
func (t *tx) ensureEndpoint(wanted endpointURL) (id webhook.EndpointID, err error) {
	if err := t.Raw("SELECT id FROM endpoints WHERE url_hash = ?", wanted.hash()).Scan(&id).Error; err != nil || id != 0 {
		return id, err
	}
	err = t.Raw("INSERT INTO endpoints (workspace_id, url_hash, url, secret, created_at) VALUES (?, ?, ?, ?, ?) RETURNING id",
		wanted.workspace, wanted.hash(), wanted.url, webhook.NewSecret(), nowMillis()).Scan(&id).Error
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

func (t endpointTx) Ensure(url string) (webhook.Endpoint, error) {
	id, err := t.ensureEndpoint(endpointURL{t.workspace, url})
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
		return &fault.Error{Kind: fault.Conflict, Field: "url", Message: "another endpoint has this URL"}
	}
	return t.Select("*").Updates(&endpointRow{
		ID: e.ID, WorkspaceID: t.workspace, URLHash: hash, URL: e.URL, CreatedAt: millisOf(e.CreatedAt),
		Secret: e.Secret, FormerSecret: e.FormerSecret, FormerUntil: millisOf(e.FormerSecretUntil),
		Subscribed: len(e.Events) > 0, Events: e.Events, LinkIDs: e.LinkIDs, Bots: e.Bots,
		Headers: e.Headers, BatchSize: e.BatchSize, State: e.State,
		SucceededAt: millisOf(e.SucceededAt), FailingSince: millisOf(e.FailingSince), Failures: e.Failures, RestingUntil: millisOf(e.RestingUntil),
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
	var parcels []addressedParcel
	if waiting.RowsAffected == 0 {
		parcels = []addressedParcel{{id, webhook.Parcel{Events: events, CreatedAt: at.time(), DueAt: at.time(), Sealed: true}}}
	}
	return inOrder(func() error { return t.insertParcels(parcels) }, func() error { return t.reschedule([]int64{int64(id)}) })
}
