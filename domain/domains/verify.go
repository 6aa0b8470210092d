package domains

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"signpost/domain/account"
	"signpost/domain/base/fault"
)

// Resolver asks the DNS.
type Resolver interface {
	// TXT returns a name's TXT records. A name that does not exist has none.
	TXT(ctx context.Context, name string) ([]string, error)
}

// Verify looks for the domain's proof in the DNS, and starts to serve the domain if it is there.
func (s *Service) Verify(ctx context.Context, actor account.Actor, id ID) (Domain, error) {
	if err := actor.May(account.Manage); err != nil {
		return Domain{}, err
	}
	claimed, err := s.get(ctx, actor, id)
	if err != nil || claimed.Verified {
		return claimed, err
	}
	if err := s.lookUps.Unless(actor.Unmetered).Take(actor.WorkspaceID); err != nil {
		return Domain{}, err
	}
	proof := claimed.Proof
	records, err := s.resolver.TXT(ctx, proof.Name)
	if err != nil {
		return Domain{}, fmt.Errorf("%w: %w", fault.New(fault.Unavailable, "the DNS gave no answer for %s; try again shortly", proof.Name), err)
	}
	if !slices.ContainsFunc(records, func(record string) bool { return strings.Trim(record, `" `) == proof.Value }) {
		return Domain{}, fault.New(fault.Invalid, "%s has no TXT record %q yet; a new record can take some minutes to show", proof.Name, proof.Value)
	}
	return s.markVerified(ctx, actor, id)
}

// VerifyWithoutProof adds and verifies a domain with no proof, for a command. Whoever can run commands holds the
// database, so there is nothing to prove.
func (s *Service) VerifyWithoutProof(ctx context.Context, actor account.Actor, host string) (Domain, error) {
	claimed, _, err := s.Add(ctx, actor, host)
	if err != nil {
		return Domain{}, err
	}
	return s.markVerified(ctx, actor, claimed.ID)
}

func (s *Service) markVerified(ctx context.Context, actor account.Actor, id ID) (proven Domain, err error) {
	isNew := false
	err = s.write(ctx, actor, func(tx Tx, all []Domain) error {
		if proven, err = pick(all, id); err != nil || proven.Verified {
			return err
		}
		taken, err := tx.IsServed(proven.Host)
		if err != nil {
			return err
		}
		if taken {
			return fault.New(fault.Conflict, "another workspace has verified %s, and must remove it first", proven.Host)
		}
		proven.Verified, isNew = true, true
		return tx.SaveDomain(&proven)
	})
	if err == nil && isNew {
		s.audit.Record(ctx, actor, account.DomainVerified, "%s", proven.Host)
	}
	return proven, err
}
