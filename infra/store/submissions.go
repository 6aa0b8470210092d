package store

import (
	"context"
	"time"
)

// ClaimSubmission implements submission.Store.
func (s *Store) ClaimSubmission(ctx context.Context, id string, expiresAt time.Time) (bool, error) {
	inserted := s.writer.WithContext(ctx).Exec(
		"INSERT INTO submissions (id, expires_at) VALUES (?, ?) ON CONFLICT DO NOTHING", id, millisOf(expiresAt))
	return inserted.RowsAffected > 0, inserted.Error
}

// SubmissionAnswer implements submission.Store.
func (s *Store) SubmissionAnswer(ctx context.Context, id string) ([]byte, error) {
	var row struct{ Answer []byte }
	err := found(s.read(ctx).Raw("SELECT answer FROM submissions WHERE id = ?", id).Scan(&row), "submission")
	return row.Answer, err
}

// AnswerSubmission implements submission.Store.
func (s *Store) AnswerSubmission(ctx context.Context, id string, answer []byte) error {
	return s.writer.WithContext(ctx).Table("submissions").Where("id = ?", id).Update("answer", answer).Error
}

// ReleaseSubmission implements submission.Store.
func (s *Store) ReleaseSubmission(ctx context.Context, id string) error {
	return s.writer.WithContext(ctx).Exec("DELETE FROM submissions WHERE id = ?", id).Error
}
