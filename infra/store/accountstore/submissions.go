package accountstore

import (
	"context"
	"time"

	"signpost/infra/store/db"
)

// ClaimSubmission implements submission.Store.
func (s *Store) ClaimSubmission(ctx context.Context, id string, expiresAt time.Time) (bool, error) {
	inserted := s.Writer(ctx).Exec(
		"INSERT INTO submissions (id, expires_at) VALUES (?, ?) ON CONFLICT DO NOTHING", id, db.MillisOf(expiresAt))
	return inserted.RowsAffected > 0, inserted.Error
}

// SubmissionAnswer implements submission.Store.
func (s *Store) SubmissionAnswer(ctx context.Context, id string) ([]byte, error) {
	var row struct{ Answer []byte }
	err := db.Found(s.Read(ctx).Raw("SELECT answer FROM submissions WHERE id = ?", id).Scan(&row), "submission")
	return row.Answer, err
}

// AnswerSubmission implements submission.Store.
func (s *Store) AnswerSubmission(ctx context.Context, id string, answer []byte) error {
	return s.Writer(ctx).Table("submissions").Where("id = ?", id).Update("answer", answer).Error
}

// ReleaseSubmission implements submission.Store.
func (s *Store) ReleaseSubmission(ctx context.Context, id string) error {
	return s.Writer(ctx).Exec("DELETE FROM submissions WHERE id = ?", id).Error
}
