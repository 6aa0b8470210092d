package linkstore

import (
	"context"
	"encoding/json"

	"gorm.io/gorm"

	"signpost/domain/account"
	"signpost/domain/domains"
	"signpost/domain/link"
	"signpost/infra/store/db"
)

type linkRow struct {
	ID             link.ID
	WorkspaceID    account.WorkspaceID
	DomainID       domains.ID
	EndpointID     link.EndpointID
	CreatedAt      db.Millis
	UpdatedAt      db.Millis
	Disabled       bool `gorm:"column:is_disabled"`
	Key            string
	PasswordHash   string
	Spec           []byte
	FetchedHead    string
	SplitHistory   []byte
	Clicks         int64
	Spent, Repeats int64
	TrashedAt      db.Millis
	HealthState    link.HealthState
	HealthURL      string
	HealthReason   string
	CheckedAt      db.Millis
}

func (r *linkRow) link() (link.Link, error) {
	l := link.Link{
		ID: r.ID, WorkspaceID: r.WorkspaceID, DomainID: r.DomainID, EndpointID: r.EndpointID,
		CreatedAt: r.CreatedAt.Time(), UpdatedAt: r.UpdatedAt.Time(), Disabled: r.Disabled,
		Key: r.Key, PasswordHash: r.PasswordHash, FetchedHead: r.FetchedHead, Clicks: r.Clicks, DeletedAt: r.TrashedAt.Time(),
	}
	if r.CheckedAt != 0 {
		l.Health = link.Health{State: r.HealthState, URL: r.HealthURL, Reason: r.HealthReason, CheckedAt: r.CheckedAt.Time()}
	}
	err := json.Unmarshal(r.Spec, &l.Spec)
	if l.MaxClicks > 0 {
		l.Admitted = max(r.Spent, r.Clicks-r.Repeats)
	}
	if err == nil && len(r.SplitHistory) > 0 {
		err = json.Unmarshal(r.SplitHistory, &l.SplitHistory)
	}
	return l, err
}

// isDisabled is the condition that the operator has disabled a row of links, or the account that made it.
func isDisabled(links string) string {
	return "(" + links + ".disabled OR COALESCE((SELECT disabled FROM users WHERE users.id = " + links + ".creator_id), FALSE))"
}

// linkRows selects links with their clicks and health, deleted ones too. GORM reads a NULL as the zero value.
func linkRows(q *gorm.DB) *gorm.DB {
	return q.Table("links").
		Select("links.*, link_counts.clicks, link_counts.spent, link_counts.repeats, " + isDisabled("links") + " AS is_disabled, " +
			"h.state AS health_state, h.url AS health_url, h.reason AS health_reason, h.checked_at").
		Joins("LEFT JOIN link_counts ON link_counts.link_id = links.id").
		Joins("LEFT JOIN link_health h ON h.link_id = links.id")
}

func liveLinks(q *gorm.DB) *gorm.DB {
	return linkRows(q).Where("NOT links.deleted")
}

func findLinks(query *gorm.DB) (links []*link.Link, err error) {
	var rows []linkRow
	if err := query.Find(&rows).Error; err != nil {
		return nil, err
	}
	for i := range rows {
		l, err := rows[i].link()
		if err != nil {
			return nil, err
		}
		links = append(links, &l)
	}
	return links, nil
}

// ByID returns the live links among ids.
func ByID(conn *db.DB, q *gorm.DB, ids []link.ID) (map[link.ID]link.Link, error) {
	return byID(conn, liveLinks(q), ids)
}

func byID(conn *db.DB, rows *gorm.DB, ids []link.ID) (map[link.ID]link.Link, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	links, err := findLinks(rows.Where(db.Among(conn, "links.id", ids)))
	found := make(map[link.ID]link.Link, len(links))
	for _, l := range links {
		found[l.ID] = *l
	}
	return found, err
}

// countWithin returns how many of the links, from the first, are within maxBytes together. That is at least one.
func (s *Store) countWithin(q *gorm.DB, ids []link.ID, maxBytes int) (int, error) {
	if len(ids) <= 1 {
		return len(ids), nil
	}
	var id link.ID
	var size int
	sizes := map[link.ID]int{}
	err := s.ScanEach(q.Raw(`
		SELECT id, octet_length(spec) + octet_length(fetched_head) + octet_length(split_history) FROM links WHERE ?`,
		db.Among(s.DB, "id", ids)), func() { sizes[id] = size }, &id, &size)
	for i, id := range ids {
		if maxBytes -= sizes[id]; maxBytes < 0 {
			return max(i, 1), err
		}
	}
	return len(ids), err
}

// Link implements link.Store.
func (s *Store) Link(ctx context.Context, workspace account.WorkspaceID, id link.ID) (link.Link, error) {
	return takeLink(liveLinks(s.Read(ctx)).Where("links.id = ? AND links.workspace_id = ?", id, workspace))
}

func takeLink(query *gorm.DB) (link.Link, error) {
	var row linkRow
	if err := db.Found(query.Take(&row), "link"); err != nil {
		return link.Link{}, err
	}
	return row.link()
}
