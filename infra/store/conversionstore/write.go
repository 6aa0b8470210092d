package conversionstore

import (
	"context"

	"gorm.io/gorm"

	"signpost/domain/account"
	"signpost/domain/analytics/conversion"
	"signpost/domain/base/money"
	"signpost/domain/link"
	"signpost/infra/store/db"
)

type conversionRow struct {
	ID          conversion.ID `gorm:"autoIncrement:false"`
	WorkspaceID account.WorkspaceID
	LinkID      link.ID
	At          db.Millis
	Type        conversion.Type
	Amount      int64
	Currency    money.Currency
	EventID     string
	CustomerID  string
	Name        string
	ClickID     string
}

func (conversionRow) TableName() string { return "conversions" }

func (r *conversionRow) conversion() conversion.Conversion {
	return conversion.Conversion{ID: r.ID, ClickID: r.ClickID, LinkID: r.LinkID, Event: conversion.Event{
		Type: r.Type, EventID: r.EventID, CustomerID: r.CustomerID, Name: r.Name, Amount: r.Amount, Currency: r.Currency, At: r.At.Time(),
	}}
}

// conversionTx implements conversion.Tx.
type conversionTx struct {
	tx         *db.Tx
	workspace  account.WorkspaceID
	queueEvent QueueEvent
}

// WriteConversions implements conversion.Store.
func (s *Store) WriteConversions(ctx context.Context, workspace account.WorkspaceID, write func(conversion.Tx) error) error {
	return s.Write(ctx, func(t *db.Tx) error {
		if _, err := t.Advance("link_events", 0); err != nil {
			return err
		}
		return write(conversionTx{tx: t, workspace: workspace, queueEvent: s.queueEvent})
	})
}

func (t conversionTx) ByEventID(id string) (*conversion.Conversion, error) {
	return t.first(t.tx.Where("event_id = ?", id))
}

func (t conversionTx) LastOfCustomer(id string) (*conversion.Conversion, error) {
	// A refund may name an earlier click than the customer's last.
	return t.first(t.tx.Where("customer_id = ? AND type <> 'refund'", id).Order("id DESC"))
}

func (t conversionTx) HasSale(clickID string) (bool, error) {
	return db.Exists(t.tx.Table("conversions").Where("click_id = ? AND type = 'sale'", clickID))
}

func (t conversionTx) first(query *gorm.DB) (*conversion.Conversion, error) {
	var rows []conversionRow
	if err := query.Where("workspace_id = ?", t.workspace).Limit(1).Find(&rows).Error; err != nil || len(rows) == 0 {
		return nil, err
	}
	return new(rows[0].conversion()), nil
}

func (t conversionTx) Insert(c *conversion.Conversion) error {
	id, err := t.tx.Advance("link_events", 1)
	if err != nil {
		return err
	}
	c.ID = conversion.ID(id)
	row := conversionRow{
		ID: c.ID, WorkspaceID: t.workspace, LinkID: c.LinkID, At: db.MillisOf(c.At), Type: c.Type, Amount: c.Amount,
		Currency: c.Currency, EventID: c.EventID, CustomerID: c.CustomerID, Name: c.Name, ClickID: c.ClickID,
	}
	var clickPending bool
	return db.InOrder(
		func() error { return lock(t.tx) },
		func() error { return t.tx.Create(&row).Error },
		func() error { clickPending, err = copyClick(t.tx, c); return err },
		func() error { return t.addToLink(c) },
		func() error { return t.queueEvent(t.tx, t.workspace, c, clickPending) },
	)
}

func (t conversionTx) addToLink(c *conversion.Conversion) error {
	count := map[conversion.Type]int{c.Type: 1}
	return t.tx.Exec(`
		INSERT INTO link_conversions (link_id, currency, workspace_id, leads, sales, revenue) VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT (link_id, currency) DO UPDATE SET leads = link_conversions.leads + excluded.leads,
			sales = link_conversions.sales + excluded.sales, revenue = link_conversions.revenue + excluded.revenue`,
		c.LinkID, c.Currency, t.workspace, count[conversion.Lead], count[conversion.Sale], c.Revenue()).Error
}

// EraseCustomer implements conversion.Store. Webhooks read a conversion when they send it, so no other copy has the id.
func (s *Store) EraseCustomer(ctx context.Context, workspace account.WorkspaceID, customerID string) error {
	return s.Erase(ctx, func() error {
		return s.Writer(ctx).Exec("UPDATE conversions SET customer_id = '' WHERE workspace_id = ? AND customer_id = ?", workspace, customerID).Error
	})
}
