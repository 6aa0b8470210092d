package store

import (
	"context"

	"gorm.io/gorm/clause"

	"signpost/domain/account"
	"signpost/domain/link"
	"signpost/domain/share"
)

type shareRow struct {
	ID          share.ID
	WorkspaceID account.WorkspaceID
	LinkID      link.ID
	Tag         string
	Campaign    string
	Token       string
	CreatedAt   millis `gorm:"autoCreateTime:false"`
}

func (shareRow) TableName() string { return "shares" }

func (r *shareRow) share() share.Share {
	return share.Share{
		ID: r.ID, WorkspaceID: r.WorkspaceID, Token: r.Token, CreatedAt: r.CreatedAt.time(),
		Subject: share.Subject{LinkID: r.LinkID, Tag: r.Tag, Campaign: r.Campaign},
	}
}

// AddShare implements share.Store.
func (s *Store) AddShare(ctx context.Context, added share.Share) error {
	return s.writer.WithContext(ctx).Clauses(clause.OnConflict{DoNothing: true}).Create(&shareRow{
		WorkspaceID: added.WorkspaceID, LinkID: added.LinkID, Tag: added.Tag, Campaign: added.Campaign,
		Token: added.Token, CreatedAt: millisOf(added.CreatedAt),
	}).Error
}

// ShareOf implements share.Store.
func (s *Store) ShareOf(ctx context.Context, workspace account.WorkspaceID, of share.Subject) (share.Share, error) {
	var row shareRow
	err := found(s.read(ctx).Where("workspace_id = ? AND link_id = ? AND tag = ? AND campaign = ?",
		workspace, of.LinkID, of.Tag, of.Campaign).Take(&row), "share")
	return row.share(), err
}

// ShareByToken implements share.Store.
func (s *Store) ShareByToken(ctx context.Context, token string) (share.Share, error) {
	var row shareRow
	err := found(s.read(ctx).Joins("JOIN workspaces w ON w.id = shares.workspace_id AND NOT w.deleted").
		Where("token = ?", token).Take(&row), "share")
	return row.share(), err
}

// Shares implements share.Store.
func (s *Store) Shares(ctx context.Context, workspace account.WorkspaceID, after share.ID, limit int) ([]share.Share, error) {
	var rows []shareRow
	err := s.read(ctx).Where("workspace_id = ? AND id > ?", workspace, after).Order("id").Limit(limit).Find(&rows).Error
	shares := make([]share.Share, len(rows))
	for i := range rows {
		shares[i] = rows[i].share()
	}
	return shares, err
}

// DeleteShare implements share.Store.
func (s *Store) DeleteShare(ctx context.Context, workspace account.WorkspaceID, id share.ID) error {
	return found(s.writer.WithContext(ctx).Where("workspace_id = ? AND id = ?", workspace, id).Delete(&shareRow{}), "share")
}
