package sharestore

import (
	"context"

	"gorm.io/gorm/clause"

	"signpost/domain/account"
	"signpost/domain/analytics/share"
	"signpost/domain/analytics/stats"
	"signpost/domain/link"
	"signpost/infra/store/db"
	"signpost/infra/store/linkstore"
)

type shareRow struct {
	ID          share.ID
	WorkspaceID account.WorkspaceID
	LinkID      link.ID
	Tag         string
	Campaign    string
	Filters     string
	Token       string
	CreatorID   account.UserID
	TimeZone    string
	PeriodRange string
	PeriodFrom  string
	PeriodTo    string
	share.Disclosure
	PasswordHash string
	ExpiresAt    db.Millis
	CreatedAt    db.Millis `gorm:"autoCreateTime:false"`
}

func (shareRow) TableName() string { return "shares" }

func rowOf(s share.Share) *shareRow {
	return &shareRow{
		ID: s.ID, WorkspaceID: s.WorkspaceID, Token: s.Token, CreatorID: s.CreatorID, CreatedAt: db.MillisOf(s.CreatedAt),
		LinkID: s.LinkID, Tag: s.Tag, Campaign: s.Campaign, Filters: s.Query,
		TimeZone: s.TimeZone, PeriodRange: s.Range, PeriodFrom: s.From, PeriodTo: s.To,
		Disclosure: s.Disclosure, PasswordHash: s.PasswordHash, ExpiresAt: db.MillisOf(s.ExpiresAt),
	}
}

func (r *shareRow) share() share.Share {
	return share.Share{
		ID: r.ID, WorkspaceID: r.WorkspaceID, Token: r.Token, CreatorID: r.CreatorID, CreatedAt: r.CreatedAt.Time(),
		Subject:    share.Subject{LinkID: r.LinkID, Tag: r.Tag, Campaign: r.Campaign, Query: r.Filters},
		Period:     stats.Period{TimeZone: r.TimeZone, Range: r.PeriodRange, From: r.PeriodFrom, To: r.PeriodTo},
		Disclosure: r.Disclosure, PasswordHash: r.PasswordHash, ExpiresAt: r.ExpiresAt.Time(),
	}
}

// AddShare implements share.Store.
func (s *Store) AddShare(ctx context.Context, added share.Share) error {
	return s.Writer(ctx).Clauses(clause.OnConflict{DoNothing: true}).Create(rowOf(added)).Error
}

// UpdateShare implements share.Store.
func (s *Store) UpdateShare(ctx context.Context, changed share.Share) error {
	return s.Writer(ctx).Select("*").Omit("id").Updates(rowOf(changed)).Error
}

// LinksByID implements share.LinkStore.
func (s *Store) LinksByID(ctx context.Context, ids []link.ID) (map[link.ID]link.Link, error) {
	return linkstore.ByID(s.DB, s.Read(ctx), ids)
}

// ShareOf implements share.Store.
func (s *Store) ShareOf(ctx context.Context, workspace account.WorkspaceID, of share.Subject) (share.Share, error) {
	var row shareRow
	err := db.Found(s.Read(ctx).Where("workspace_id = ? AND link_id = ? AND tag = ? AND campaign = ? AND filters = ?",
		workspace, of.LinkID, of.Tag, of.Campaign, of.Query).Take(&row), "share")
	return row.share(), err
}

// ShareByToken implements share.Store.
func (s *Store) ShareByToken(ctx context.Context, token string) (share.Share, error) {
	var row shareRow
	err := db.Found(s.Read(ctx).Joins("JOIN workspaces w ON w.id = shares.workspace_id AND NOT w.deleted").
		Where("token = ? AND NOT EXISTS (SELECT 1 FROM users u WHERE u.id = shares.creator_id AND u.disabled)", token).Take(&row), "share")
	return row.share(), err
}

// Shares implements share.Store.
func (s *Store) Shares(ctx context.Context, workspace account.WorkspaceID, after share.ID, limit int) ([]share.Share, error) {
	var rows []shareRow
	err := s.Read(ctx).Where("workspace_id = ? AND id > ?", workspace, after).Order("id").Limit(limit).Find(&rows).Error
	shares := make([]share.Share, len(rows))
	for i := range rows {
		shares[i] = rows[i].share()
	}
	return shares, err
}

// DeleteShare implements share.Store.
func (s *Store) DeleteShare(ctx context.Context, workspace account.WorkspaceID, id share.ID) error {
	return db.Found(s.Writer(ctx).Where("workspace_id = ? AND id = ?", workspace, id).Delete(&shareRow{}), "share")
}
