// Package conversion credits leads, sales and refunds to the clicks that led to them. It does so by an id that was
// handed over, and never by a guess.
package conversion

import (
	"cmp"
	"encoding/json"
	"time"

	"signpost/domain/base/clock"
	"signpost/domain/base/fault"
	"signpost/domain/base/ident"
	"signpost/domain/base/money"
	"signpost/domain/base/plaintext"
	"signpost/domain/link"
)

// Limits on a conversion.
const (
	MaxIDChars   = 255
	MaxNameChars = 200
	// MaxAmount leaves the sum of millions of sales room in 64 bits.
	MaxAmount = 1_000_000_000_000
	// GraceDays is how long a click's dimensions outlast the time in which it can be credited, for a shop that reports late.
	GraceDays = 7
)

type conversionKind struct{}

// ID identifies a conversion. Ids follow the order of commits, so a reader that polls by id misses nothing.
type ID = ident.ID[conversionKind]

// Type says what a customer did.
type Type string

// The types, as the API spells them.
const (
	Lead   Type = "lead"
	Sale   Type = "sale"
	Refund Type = "refund"
)

func (t Type) check() error {
	if t != Lead && t != Sale && t != Refund {
		return fault.Field("type", "must be lead, sale or refund")
	}
	return nil
}

// Event is what a shop's server reports.
type Event struct {
	Type       Type           `json:"type" enum:"lead,sale,refund"`
	EventID    string         `json:"eventId" doc:"Your own id for it, such as an order's. Each counts once." example:"order-1042"`
	CustomerID string         `json:"customerId,omitempty" doc:"Your own id for the customer. Their later events then need no clickId."`
	Name       string         `json:"name,omitempty" example:"Annual plan"`
	Amount     int64          `json:"amount,omitempty" doc:"For a sale or a refund: a positive number of the currency's minor units." example:"12900"`
	Currency   money.Currency `json:"currency,omitempty" doc:"An ISO 4217 code." example:"EUR"`
	At         time.Time      `json:"at,omitzero" doc:"When it happened. Left out, now."`
}

// Request reports an event.
type Request struct {
	Event
	ClickID *string `json:"clickId,omitempty" nullable:"true" doc:"The sp_click that the customer came with. Any text is taken, and so is null."`

	// FromBrowser is set for a request that a web page made.
	FromBrowser bool `json:"-"`
}

// UnmarshalJSON reads a clickId of null as an empty one. A shop sends it for a visitor who came with no id, which
// unlike a field that was left out is no mistake.
func (r *Request) UnmarshalJSON(data []byte) error {
	type fields Request
	var sent struct {
		ClickID json.RawMessage `json:"clickId"`
	}
	if err := cmp.Or(json.Unmarshal(data, (*fields)(r)), json.Unmarshal(data, &sent)); err != nil {
		return err
	}
	if r.ClickID == nil && sent.ClickID != nil {
		r.ClickID = new("")
	}
	return nil
}

// Conversion is an event that was credited to a click.
type Conversion struct {
	ID ID `json:"id,omitempty"`
	Event
	ClickID string  `json:"clickId,omitempty"`
	LinkID  link.ID `json:"linkId,omitempty"`
}

// Revenue is what the conversion adds to its currency's sum.
func (c *Conversion) Revenue() int64 {
	if c.Type == Refund {
		return -c.Amount
	}
	return c.Amount
}

// Outcome is the answer to a Request.
type Outcome struct {
	Conversion
	Attributed bool   `json:"attributed" doc:"Whether it was credited to a click. If not, nothing was stored."`
	Reason     string `json:"reason,omitempty" doc:"Why it was not, or that its eventId was used for something else."`

	// Created is false for an event that was reported before.
	Created bool `json:"-"`
}

func (r *Request) clean() error {
	r.At = cmp.Or(r.At, clock.Now()).UTC().Truncate(time.Millisecond)
	switch {
	case r.FromBrowser && r.Type != Lead:
		return fault.New(fault.Forbidden, "money is not accepted from a browser; report it from your server")
	case r.At.Year() < 2000 || r.At.Year() > 2200:
		return fault.Field("at", "must be in the years 2000 to 2200")
	}
	err := cmp.Or(
		r.Type.check(),
		plaintext.RequiredLine("eventId", &r.EventID, MaxIDChars),
		plaintext.Line("customerId", &r.CustomerID, MaxIDChars),
		plaintext.Line("name", &r.Name, MaxNameChars),
		r.cleanMoney(),
	)
	if err == nil && r.ClickID == nil && r.CustomerID == "" {
		return fault.Field("clickId", "or customerId is required")
	}
	return err
}

func (e *Event) cleanMoney() error {
	if e.Type == Lead {
		if e.Currency = ""; e.Amount != 0 {
			return fault.Field("amount", "is for a sale or a refund; a lead has none")
		}
		return nil
	}
	if e.Amount < 1 || e.Amount > MaxAmount {
		return fault.Field("amount", "must be from 1 to %d, in the currency's minor units", MaxAmount)
	}
	var known bool
	if e.Currency, known = money.ParseCurrency(string(e.Currency)); !known {
		return fault.Field("currency", "must be an ISO 4217 code, such as EUR")
	}
	return nil
}
