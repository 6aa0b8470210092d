package accountstore

import (
	"context"
	"database/sql"
	"time"

	"signpost/infra/store/db"
)

// ClaimSubmission implements submission.Store.
func (s *Store) ClaimSubmission(ctx context.Context, id string, expiresAt time.Time) (bool, error) {
	inserted := s.Writer(ctx).Exec(`
		INSERT INTO submissions (id, expires_at) VALUES (?, ?)
		ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at, answer = NULL WHERE submissions.expires_at < ?`,
		id, db.MillisOf(expiresAt), db.NowMillis())
	return inserted.RowsAffected > 0, inserted.Error
}

// SubmissionAnswer implements submission.Store.
func (s *Store) SubmissionAnswer(ctx context.Context, id string) ([]byte, error) {
	var row struct{ Answer []byte }
	query := s.Read(ctx).Raw("SELECT answer FROM submissions WHERE id = ? AND expires_at >= ?", id, db.NowMillis())
	err := db.Found(query.Scan(&row), "submission")
	return row.Answer, err
}

// KeepSubmission implements submission.Store. A renewal that arrives late leaves the answer alone.
func (s *Store) KeepSubmission(ctx context.Context, id string, answer []byte, expiresAt time.Time) error {
	return s.Writer(ctx).Exec("UPDATE submissions SET answer = ?, expires_at = ? WHERE id = ? AND answer IS NULL",
		sql.Null[[]byte]{V: answer, Valid: answer != nil}, db.MillisOf(expiresAt), id).Error
}

// ReleaseSubmission implements submission.Store.
func (s *Store) ReleaseSubmission(ctx context.Context, id string) error {
	return s.Writer(ctx).Exec("DELETE FROM submissions WHERE id = ?", id).Error
}
