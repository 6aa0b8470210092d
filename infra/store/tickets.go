package store

import (
	"context"

	"signpost/domain/account"
)

type ticketRow struct {
	ID          string
	Purpose     account.Purpose
	Email       string
	PendingLink []byte `gorm:"column:errand"`
	ExpiresAt   millis
}

func (ticketRow) TableName() string { return "tickets" }

// AddTicket implements account.Store.
func (s *Store) AddTicket(ctx context.Context, t account.Ticket) error {
	row := ticketRow{ID: t.ID, Purpose: t.Purpose, Email: t.Email, PendingLink: t.PendingLink, ExpiresAt: millisOf(t.ExpiresAt)}
	return s.writer.WithContext(ctx).Create(&row).Error
}

// Ticket implements account.Store.
func (s *Store) Ticket(ctx context.Context, id string) (account.Ticket, error) {
	var row ticketRow
	err := found(s.read(ctx).Where("id = ?", id).Take(&row), "ticket")
	return account.Ticket{ID: row.ID, Purpose: row.Purpose, Email: row.Email, PendingLink: row.PendingLink, ExpiresAt: row.ExpiresAt.time()}, err
}

// SpendTicket implements account.Store.
func (s *Store) SpendTicket(ctx context.Context, id string) error {
	return found(s.writer.WithContext(ctx).Where("id = ?", id).Delete(&ticketRow{}), "ticket")
}
