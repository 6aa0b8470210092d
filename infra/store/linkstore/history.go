package linkstore

import (
	"context"
	"encoding/json"

	"signpost/domain/account"
	"signpost/domain/link"
	"signpost/infra/store/db"
)

type revisionRow struct {
	ID                 link.RecordID
	At                 db.Millis
	Editor, Token      string
	FormerPasswordHash string
	Changes            []link.Change `gorm:"serializer:json"`
}

func (r *revisionRow) record() link.Record {
	return link.Record{
		ID: r.ID, At: r.At.Time(), Editor: r.Editor, Token: r.Token, Changes: r.Changes, FormerPasswordHash: r.FormerPasswordHash,
	}
}

func (t linkTx) insertRevisions(revisions []*link.Revision) error {
	changes := make([]string, len(revisions))
	for i, revision := range revisions {
		encoded, err := json.Marshal(revision.Changes)
		if err != nil {
			return err
		}
		changes[i] = string(encoded)
	}
	return t.InsertRows(db.Into("link_revisions", len(revisions)).
		Number("workspace_id", func(i int) int64 { return int64(revisions[i].After.WorkspaceID) }).
		Number("link_id", func(i int) int64 { return int64(revisions[i].After.ID) }).
		Number("at", func(i int) int64 { return int64(db.MillisOf(revisions[i].After.UpdatedAt)) }).
		Text("editor", func(i int) string { return revisions[i].Editor.Email }).
		Text("token", func(i int) string {
			if credential := &revisions[i].Editor.Credential; credential.Purpose == account.APIToken {
				return credential.Name
			}
			return ""
		}).
		Text("former_password_hash", func(i int) string {
			if former := revisions[i].Before.PasswordHash; former != revisions[i].After.PasswordHash {
				return former
			}
			return ""
		}).
		Text("changes", func(i int) string { return changes[i] }))
}

// LinkHistory implements link.Store.
func (s *Store) LinkHistory(ctx context.Context, id link.ID, before link.RecordID, limit int) (records []link.Record, err error) {
	query := s.Read(ctx).Table("link_revisions").Where("link_id = ?", id)
	// A page ends with the record that takes it past its size.
	const sizeBefore = "SUM(octet_length(changes)) OVER (ORDER BY id DESC) - octet_length(changes)"
	sized := db.NewestFirst(query.Select("id, "+sizeBefore+" AS size_before"), "id", before, limit)
	var rows []revisionRow
	err = s.Read(ctx).Table("link_revisions").
		Where("id IN (SELECT id FROM (?) AS sized WHERE size_before < ?)", sized, link.MaxPageBytes).Order("id DESC").Find(&rows).Error
	records = make([]link.Record, len(rows))
	for i := range rows {
		records[i] = rows[i].record()
	}
	return records, err
}

// LinkRecord implements link.Store.
func (s *Store) LinkRecord(ctx context.Context, workspace account.WorkspaceID, id link.ID, record link.RecordID) (link.Record, error) {
	var row revisionRow
	query := s.Read(ctx).Table("link_revisions").Where("id = ? AND link_id = ? AND workspace_id = ?", record, id, workspace)
	err := db.Found(query.Take(&row), "edit")
	return row.record(), err
}
