package sharestore

import (
	"context"

	"gorm.io/gorm/clause"

	"signpost/domain/account"
	"signpost/domain/analytics/share"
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
	Token       string
	CreatorID   account.UserID
	TimeZone    string
	PeriodRange string
	PeriodFrom  string
	PeriodTo    string
	CreatedAt   db.Millis `gorm:"autoCreateTime:false"`
}

func (shareRow) TableName() string { return "shares" }

func (r *shareRow) share() share.Share {
	return share.Share{
		ID: r.ID, WorkspaceID: r.WorkspaceID, Token: r.Token, CreatorID: r.CreatorID, CreatedAt: r.CreatedAt.Time(),
		Subject: share.Subject{LinkID: r.LinkID, Tag: r.Tag, Campaign: r.Campaign},
		View:    share.View{TimeZone: r.TimeZone, Range: r.PeriodRange, From: r.PeriodFrom, To: r.PeriodTo},
	}
}

// AddShare implements share.Store.
func (s *Store) AddShare(ctx context.Context, added share.Share) error {
	return s.Writer(ctx).Clauses(clause.OnConflict{DoNothing: true}).Create(&shareRow{
		WorkspaceID: added.WorkspaceID, LinkID: added.LinkID, Tag: added.Tag, Campaign: added.Campaign,
		Token: added.Token, CreatedAt: db.MillisOf(added.CreatedAt), CreatorID: added.CreatorID,
		TimeZone: added.TimeZone, PeriodRange: added.Range, PeriodFrom: added.From, PeriodTo: added.To,
	}).Error
}

// SetShareView implements share.Store.
func (s *Store) SetShareView(ctx context.Context, id share.ID, view share.View) error {
	return s.Writer(ctx).Exec("UPDATE shares SET time_zone = ?, period_range = ?, period_from = ?, period_to = ? WHERE id = ?",
		view.TimeZone, view.Range, view.From, view.To, id).Error
}

// LinksByID implements share.LinkStore.
func (s *Store) LinksByID(ctx context.Context, ids []link.ID) (map[link.ID]link.Link, error) {
	return linkstore.ByID(s.DB, s.Read(ctx), ids)
}

// ShareOf implements share.Store.
func (s *Store) ShareOf(ctx context.Context, workspace account.WorkspaceID, of share.Subject) (share.Share, error) {
	var row shareRow
	err := db.Found(s.Read(ctx).Where("workspace_id = ? AND link_id = ? AND tag = ? AND campaign = ?",
		workspace, of.LinkID, of.Tag, of.Campaign).Take(&row), "share")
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
