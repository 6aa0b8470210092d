package accountstore

import (
	"context"
	"errors"

	"gorm.io/gorm"

	"signpost/domain/account"
	"signpost/infra/store/db"
)

type ticketRow struct {
	ID          string
	Purpose     account.Purpose
	Email       string
	PendingLink []byte
	ExpiresAt   db.Millis
}

func (ticketRow) TableName() string { return "tickets" }

// AddTicket implements account.Store.
func (s *Store) AddTicket(ctx context.Context, t account.Ticket) error {
	row := ticketRow{ID: t.ID, Purpose: t.Purpose, Email: t.Email, PendingLink: t.PendingLink, ExpiresAt: db.MillisOf(t.ExpiresAt)}
	return s.Writer(ctx).Create(&row).Error
}

// Ticket implements account.Store.
func (s *Store) Ticket(ctx context.Context, id string) (account.Ticket, error) {
	var row ticketRow
	err := db.Found(s.Read(ctx).Where("id = ?", id).Take(&row), "ticket")
	return account.Ticket{ID: row.ID, Purpose: row.Purpose, Email: row.Email, PendingLink: row.PendingLink, ExpiresAt: row.ExpiresAt.Time()}, err
}

// SpendTicket implements account.Store.
func (s *Store) SpendTicket(ctx context.Context, id string) error {
	return db.Found(s.Writer(ctx).Where("id = ?", id).Delete(&ticketRow{}), "ticket")
}

// SweepExpired deletes the tickets, sessions and answers to forms that have served their purpose.
func (s *Store) SweepExpired(ctx context.Context) error {
	now := db.NowMillis()
	return errors.Join(
		s.DeleteInSteps(ctx, "tickets", "id", gorm.Expr("expires_at < ?", now)),
		s.DeleteInSteps(ctx, "submissions", "id", gorm.Expr("expires_at < ?", now)),
		s.DeleteInSteps(ctx, "credentials", "id", gorm.Expr("purpose = 'session' AND expires_at < ?", now)),
	)
}
