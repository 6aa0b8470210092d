package click

import (
	"context"
	"fmt"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/click/route"
	"signpost/domain/link"
)

const guardTimeout = 5 * time.Second

// Caps counts the people whom capped links have let in. It does so in the database, to be exact across replicas.
type Caps interface {
	// Admit lets a browser in, and reports whether it could. Only its first admission spends one of the link's clicks.
	Admit(ctx context.Context, admission Admission) (bool, error)
	IsAdmitted(ctx context.Context, id link.ID, browser BrowserID) (bool, error)
	HasClickLeft(ctx context.Context, id link.ID, maxClicks int64) (bool, error)
}

// Admission asks to let a browser into a capped link.
type Admission struct {
	LinkID    link.ID
	MaxClicks int64
	Browser   BrowserID
	// Free is set for a person who has been let in with another browser.
	Free bool
	// IsClick is set if the visit will be counted as a click.
	IsClick bool
}

// Redemptions remembers the tokens that work once.
type Redemptions interface {
	// Redeem reports whether this is the first call, in any process, with this nonce.
	Redeem(ctx context.Context, workspace account.WorkspaceID, nonce int64, expiresAt time.Time) (bool, error)
}

// checkGuards learns what a pure decision cannot: whether the visitor has given the password, or been let in before.
func (s *Service) checkGuards(ctx context.Context, c *attempt) error {
	if !c.link.Guarded() {
		return nil
	}
	if err := s.recognise(ctx, c); err != nil {
		return unavailable(err)
	}
	visitor := &c.visitor
	if c.link.PasswordHash != "" && !visitor.Unlocked && c.request.Confirmed && route.IsLive(c.link, c.now) {
		c.passwordError = s.passwords.check(ctx, c.link, c.request.Address, c.request.Password)
		if c.passwordError == nil {
			s.unlock(c)
			c.visitNonce = nil
		}
	}
	if c.link.MaxClicks > 0 && !visitor.Admitted {
		c.visitNonce = nil // someone who spends a click is counted, whatever address they were sent
	}
	if c.request.Confirmed || visitor.Unlocked || visitor.Admitted {
		// Only a person presses a page's button, whatever their browser calls itself.
		visitor.Agent.Bot, visitor.Agent.ChatCrawler = false, false
	}
	return nil
}

// recognise reads the link's cookies, and redeems the pass in its URL.
func (s *Service) recognise(ctx context.Context, c *attempt) (err error) {
	ctx, cancel := context.WithTimeout(ctx, guardTimeout)
	defer cancel()
	l, visitor := c.link, &c.visitor
	visitor.Unlocked = s.signer.isUnlocked(c.request.cookie(passwordCookieName(l)), l, c.now)
	if l.MaxClicks > 0 {
		var known bool
		if c.browser, known = c.request.browserID(l); known {
			if visitor.Admitted, err = s.Caps.IsAdmitted(ctx, l.ID, c.browser); err != nil {
				return err
			}
		}
		// The cookie comes with the Continue page, so that both requests of a double click are one browser's.
		c.cookies = append(c.cookies, capCookie(l, c.browser))
	}

	held, valid := s.signer.readPass(c.markers.seen, l, c.now)
	isPerson := !visitor.Probe && !visitor.Agent.Bot && !visitor.Agent.NotBrowser
	if !valid || !isPerson {
		return nil
	}
	if c.usedPass, err = s.Redemptions.Redeem(ctx, l.WorkspaceID, held.id, held.expiresAt); c.usedPass {
		c.visitNonce, visitor.Admitted = held.visitNonce, true
		s.unlock(c)
	}
	return err
}

func (s *Service) unlock(c *attempt) {
	if c.visitor.Unlocked = true; c.link.PasswordHash != "" {
		c.cookies = append(c.cookies, Cookie{
			Name: passwordCookieName(c.link), Value: s.signer.unlocked(c.link, c.now), Lifetime: resumeLifetime,
		})
	}
}

// applyCap spends a click for a decision that lets a new visitor in, and ends the link for them if none is left.
func (s *Service) applyCap(ctx context.Context, c *attempt, decision *route.Decision) (err error) {
	if c.link.MaxClicks == 0 || !route.IsLive(c.link, c.now) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, guardTimeout)
	defer cancel()
	allowed := c.visitor.Admitted
	switch {
	case decision.Admits():
		allowed, err = s.Caps.Admit(ctx, Admission{
			LinkID: c.link.ID, MaxClicks: c.link.MaxClicks, Browser: c.browser,
			Free: c.usedPass, IsClick: !c.visitor.IsApp && c.counts(decision),
		})
	case !allowed:
		allowed, err = s.Caps.HasClickLeft(ctx, c.link.ID, c.link.MaxClicks)
	}
	if err != nil {
		return unavailable(err)
	}
	if !allowed {
		*decision = route.CapReached(c.link, &c.visitor)
	}
	return nil
}

func unavailable(err error) error {
	return fmt.Errorf("%w: %w", fault.New(fault.Unavailable, "this link cannot be checked right now"), err)
}
