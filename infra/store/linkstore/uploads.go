package linkstore

import (
	"context"

	"gorm.io/gorm"

	"signpost/domain/account"
	"signpost/domain/upload"
	"signpost/infra/store/db"
)

type uploadRow struct {
	ID            upload.ID
	WorkspaceID   account.WorkspaceID
	Name          string
	MediaType     string
	Width, Height int
	Bytes         int
	CreatedAt     db.Millis `gorm:"autoCreateTime:false"`
	Content       []byte
}

func (uploadRow) TableName() string { return "uploads" }

func (r *uploadRow) image() upload.Image {
	return upload.Image{
		ID: r.ID, Name: r.Name, MediaType: r.MediaType, Width: r.Width, Height: r.Height, Bytes: r.Bytes, CreatedAt: r.CreatedAt.Time(),
	}
}

// AddUpload implements upload.Store.
func (s *Store) AddUpload(ctx context.Context, workspace account.WorkspaceID, file *upload.File, admit func(upload.Usage) error) error {
	return s.Write(ctx, func(t *db.Tx) error {
		var used upload.Usage
		row := uploadRow{
			WorkspaceID: workspace, Name: file.Name, MediaType: file.MediaType, Width: file.Width, Height: file.Height,
			Bytes: file.Bytes, CreatedAt: db.MillisOf(file.CreatedAt), Content: file.Content,
		}
		err := db.InOrder(
			func() error { return t.LockWorkspace(workspace) },
			func() error {
				return t.Raw("SELECT COUNT(*) AS images, COALESCE(SUM(bytes), 0) AS bytes FROM uploads WHERE workspace_id = ?", workspace).Scan(&used).Error
			},
			func() error { return admit(used) },
			func() error { return t.Create(&row).Error },
		)
		file.ID = row.ID
		return err
	})
}

// Uploads implements upload.Store.
func (s *Store) Uploads(ctx context.Context, workspace account.WorkspaceID, before upload.ID, limit int) ([]upload.Image, error) {
	query := s.Read(ctx).Omit("content").Where("workspace_id = ?", workspace)
	var rows []uploadRow
	err := db.NewestFirst(query, "id", before, limit).Find(&rows).Error
	images := make([]upload.Image, len(rows))
	for i := range rows {
		images[i] = rows[i].image()
	}
	return images, err
}

// Upload implements upload.Store and qr.Store.
func (s *Store) Upload(ctx context.Context, workspace account.WorkspaceID, id upload.ID) (upload.File, error) {
	return takeUpload(s.Read(ctx).Where("id = ? AND workspace_id = ?", id, workspace))
}

// UploadNamed implements upload.Store.
func (s *Store) UploadNamed(ctx context.Context, name string) (upload.File, error) {
	return takeUpload(s.Read(ctx).Where("name = ?", name))
}

func takeUpload(query *gorm.DB) (upload.File, error) {
	var row uploadRow
	err := db.Found(query.Take(&row), "image")
	return upload.File{Image: row.image(), Content: row.Content}, err
}

// DeleteUpload implements upload.Store.
func (s *Store) DeleteUpload(ctx context.Context, workspace account.WorkspaceID, id upload.ID) error {
	return db.Found(s.Writer(ctx).Exec("DELETE FROM uploads WHERE id = ? AND workspace_id = ?", id, workspace), "image")
}
