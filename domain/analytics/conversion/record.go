package conversion

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"signpost/domain/account"
	"signpost/domain/base/plaintext"
	"signpost/domain/link"
)

// Tx is one workspace's conversions within Store.WriteConversions.
type Tx interface {
	// ByEventID and LastOfCustomer return nil if there is none.
	ByEventID(id string) (*Conversion, error)
	// LastOfCustomer returns their last lead or sale.
	LastOfCustomer(id string) (*Conversion, error)
	HasSale(clickID string) (bool, error)
	// Insert gives the conversion its id, and its click's dimensions as soon as that is stored. It queues link.converted.
	Insert(c *Conversion) error
}

// Record credits an event to its click, or else to its customer's last one. An event that it has had before
// gets the same answer again. An id that leads nowhere is no error, so that it cannot fail a shop's checkout.
func (s *Service) Record(ctx context.Context, actor account.Actor, request Request) (outcome Outcome, err error) {
	if err := actor.May(account.Track); err != nil {
		return Outcome{}, err
	}
	if err := request.clean(); err != nil {
		return Outcome{}, err
	}
	err = s.store.WriteConversions(ctx, actor.WorkspaceID, func(tx Tx) error {
		earlier, err := tx.ByEventID(request.EventID)
		if err != nil {
			return err
		}
		if earlier != nil {
			outcome = repeated(*earlier, &request, actor.Can(account.Read))
			return nil
		}
		if outcome, err = s.attribute(tx, actor.WorkspaceID, &request); err != nil || !outcome.Attributed {
			return err
		}
		outcome.Created = true
		return tx.Insert(&outcome.Conversion)
	})
	return outcome, err
}

// repeated answers for an event id that is stored. Ids such as order numbers can be guessed, so a token that
// cannot read gets the stored event only by sending the same.
func repeated(earlier Conversion, request *Request, mayRead bool) Outcome {
	sent := request.Event
	sent.At = earlier.At
	if sent == earlier.Event && (sent.CustomerID != "" || strings.TrimSpace(*request.ClickID) == earlier.ClickID) {
		return Outcome{Conversion: earlier, Attributed: true}
	}
	if !mayRead {
		earlier = Conversion{ID: earlier.ID, LinkID: earlier.LinkID, Event: request.Event}
	}
	return Outcome{Conversion: earlier, Attributed: true, Reason: "this eventId was reported before with other fields, and only that counts"}
}

// attribute lets a refund that names its sale's click go to that click, however old it is.
func (s *Service) attribute(tx Tx, workspace account.WorkspaceID, request *Request) (Outcome, error) {
	credited := func(clickID string, linkID link.ID) Outcome {
		return Outcome{Attributed: true, Conversion: Conversion{Event: request.Event, ClickID: clickID, LinkID: linkID}}
	}
	refused := Outcome{Conversion: Conversion{Event: request.Event}, Reason: "no click has been reported for this customer"}
	if request.ClickID != nil {
		clickID, days := strings.TrimSpace(*request.ClickID), s.workspaces.AttributionDays(workspace)
		linkID, clickedAt, known := s.clicks.ReadClickID(workspace, clickID)
		tooOld := known && request.At.After(clickedAt.AddDate(0, 0, days))
		if tooOld && request.Type == Refund {
			sold, err := tx.HasSale(clickID)
			if err != nil {
				return Outcome{}, err
			}
			tooOld = !sold
		}
		switch {
		case !known:
			refused.Reason = "there is no such click in this workspace"
		case tooOld:
			refused.Reason = fmt.Sprintf("the click is too old: it can be credited for %d days", days)
		default:
			return credited(clickID, linkID), nil
		}
	}
	if request.CustomerID == "" {
		return refused, nil
	}
	last, err := tx.LastOfCustomer(request.CustomerID)
	if err != nil || last == nil {
		return refused, err
	}
	return credited(last.ClickID, last.LinkID), nil
}

// EraseCustomer takes a customer's id off their conversions, which go on counting.
func (s *Service) EraseCustomer(ctx context.Context, actor account.Actor, customerID string) error {
	if err := cmp.Or(actor.May(account.Write), plaintext.RequiredLine("customerId", &customerID, MaxIDChars)); err != nil {
		return err
	}
	return s.store.EraseCustomer(ctx, actor.WorkspaceID, customerID)
}
