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

	// IsClick is set if the visit will be counted as a click.
	IsClick bool
}

// Redemptions remembers the tokens that work once.
type Redemptions interface {
	// Redeem reports whether this is the first call, in any process, with this nonce.
	Redeem(ctx context.Context, workspace account.WorkspaceID, nonce int64, expiresAt time.Time) (bool, error)
}

// checkGuards does the reads that route.Decide cannot: whether the visitor has given the password, or been let in before.
func (s *Service) checkGuards(ctx context.Context, c *attempt) error {
	if !c.link.Guarded() {
		return nil
	}
	if err := s.readCookiesAndPass(ctx, c); err != nil {
		return unavailable(err)
	}
	visitor := &c.visitor
	if c.link.PasswordHash != "" && !visitor.Unlocked && c.request.Confirmed && route.IsLive(c.link, c.now) {
		c.passwordError = s.passwords.Check(ctx, c.link.ID, c.link.PasswordHash, c.request.Address, c.request.Password)
		if c.passwordError == nil {
			s.unlock(c)
			c.resumed = countedVisit{}
		}
	}
	if c.link.MaxClicks > 0 && !visitor.Admitted {
		c.resumed = countedVisit{} // a visitor who spends a click is counted, even if the URL has a seen token
	}
	if c.request.Confirmed || visitor.Unlocked || visitor.Admitted {
		// Only a person presses a page's button, whatever their browser calls itself.
		visitor.Agent.Bot, visitor.Agent.ChatCrawler = false, false
	}
	return nil
}

// readCookiesAndPass reads the link's cookies, and redeems the pass in its URL.
func (s *Service) readCookiesAndPass(ctx context.Context, c *attempt) (err error) {
	ctx, cancel := context.WithTimeout(ctx, guardTimeout)
	defer cancel()
	l, visitor := c.link, &c.visitor
	c.grant, visitor.Unlocked = s.signer.readUnlocked(c.request.cookie(passwordCookieName(l)), l, c.now)
	if l.MaxClicks > 0 {
		var known bool
		if c.browser, known = c.request.browserID(l); known {
			if visitor.Admitted, err = s.Caps.IsAdmitted(ctx, l.ID, c.browser); err != nil {
				return err
			}
		}
		c.grant = int64(c.browser)
	}
	if err := s.redeemPass(ctx, c); err != nil {
		return err
	}
	if l.MaxClicks > 0 {
		// The Continue page already sets the cookie, so that a double click on its button spends only one click.
		c.cookies = append(c.cookies, capCookie(l, c.browser))
	}
	return nil
}

func (s *Service) redeemPass(ctx context.Context, c *attempt) (err error) {
	l, visitor := c.link, &c.visitor
	held, valid := s.signer.readPass(c.markers.seen, l, c.now)
	if !valid || visitor.Probe || visitor.Agent.Bot || visitor.Agent.NotBrowser {
		return nil
	}
	if c.usedPass, err = s.Redemptions.Redeem(ctx, l.WorkspaceID, held.id, held.expiresAt); !c.usedPass {
		return err
	}
	// Each load of a page has a pass of its own, so the grant is redeemed too: it lets in one other browser.
	// The domain's second host does not see the first one's cookies, so it has a redemption of its own.
	if !visitor.IsApp && held.grant != c.grant {
		nonce := held.grant
		if c.request.Domain.Main != nil {
			nonce = ^nonce
		}
		if c.usedPass, err = s.Redemptions.Redeem(ctx, l.WorkspaceID, nonce, c.now.Add(admissionLifetime)); !c.usedPass {
			return err
		}
	}
	c.resumed, c.grant, c.browser, visitor.Admitted = held.visit, held.grant, BrowserID(held.grant), true
	s.unlock(c)
	return nil
}

func (s *Service) unlock(c *attempt) {
	c.visitor.Unlocked = true
	if c.link.PasswordHash != "" {
		c.cookies = append(c.cookies, Cookie{
			Name: passwordCookieName(c.link), Value: s.signer.unlocked(c.link, c.grant, c.now), Lifetime: resumeLifetime,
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
			IsClick: !c.visitor.IsApp && c.counts(decision),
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
