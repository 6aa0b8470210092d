package domainstore

import (
	"context"
	"io/fs"
	"time"

	"signpost/infra/store/db"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

type certificateFileRow struct {
	Path       string `gorm:"primaryKey"`
	Content    []byte
	ModifiedAt db.Millis
}

func (certificateFileRow) TableName() string { return "certificate_files" }

// SaveCertificateFile implements certs.Store.
func (s *Store) SaveCertificateFile(ctx context.Context, path string, content []byte) error {
	row := certificateFileRow{Path: path, Content: content, ModifiedAt: db.NowMillis()}
	return s.Writer(ctx).Clauses(clause.OnConflict{UpdateAll: true}).Create(&row).Error
}

// CertificateFile implements certs.Store.
func (s *Store) CertificateFile(ctx context.Context, path string) (content []byte, modified time.Time, err error) {
	var row certificateFileRow
	result := s.Read(ctx).Where("path = ?", path).Find(&row)
	if result.Error == nil && result.RowsAffected == 0 {
		return nil, time.Time{}, fs.ErrNotExist
	}
	return row.Content, row.ModifiedAt.Time(), result.Error
}

// CertificatePaths implements certs.Store.
func (s *Store) CertificatePaths(ctx context.Context, path string) (paths []string, err error) {
	err = atOrUnder(s.Read(ctx), path).Order("path").Pluck("path", &paths).Error
	return paths, err
}

// DeleteCertificateFiles implements certs.Store.
func (s *Store) DeleteCertificateFiles(ctx context.Context, path string) error {
	return atOrUnder(s.Writer(ctx), path).Delete(&certificateFileRow{}).Error
}

func atOrUnder(q *gorm.DB, path string) *gorm.DB {
	const afterSlash = string('/' + 1)
	return q.Model(&certificateFileRow{}).Where("path = ? OR path > ? AND path < ?", path, path+"/", path+afterSlash)
}

// LeaseCertificateLock implements certs.Store.
func (s *Store) LeaseCertificateLock(ctx context.Context, name, holder string, until time.Time) (bool, error) {
	leased := s.Writer(ctx).Exec(`
		INSERT INTO certificate_locks AS locks (name, holder, expires_at) VALUES (?, ?, ?)
		ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, expires_at = excluded.expires_at
		WHERE locks.holder = excluded.holder OR locks.expires_at < ?`, name, holder, db.MillisOf(until), db.NowMillis())
	return leased.RowsAffected > 0, leased.Error
}

// DropCertificateLock implements certs.Store.
func (s *Store) DropCertificateLock(ctx context.Context, name, holder string) error {
	return s.Writer(ctx).Exec("DELETE FROM certificate_locks WHERE name = ? AND holder = ?", name, holder).Error
}
