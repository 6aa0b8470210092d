package click

import (
	"encoding/binary"
	"strings"
	"time"

	"signpost/domain/account"
	"signpost/domain/link"
)

const (
	// clickIDPrefix also keeps an id from starting with a hyphen, which a spreadsheet would read as a formula.
	clickIDPrefix = "clk_"
	// clickIDLifetime is part of an id's format, since the click's time is read from the expiry.
	// It outlasts any attribution window.
	clickIDLifetime = 400 * 24 * time.Hour
)

// clickID returns a new id for a click. It is signed and names its link and time, so any replica can credit it
// before the click is stored. It says nothing about the visitor.
func (s signer) clickID(l *link.Link, now time.Time) string {
	content := binary.AppendUvarint(newNonce(), uint64(l.ID))
	return clickIDPrefix + s.sign(content, clickIDPurpose(l.WorkspaceID), now.Add(clickIDLifetime))
}

func clickIDPurpose(workspace account.WorkspaceID) string {
	return "click " + workspace.String()
}

// ReadClickID returns the link and the time of a click of the workspace, however old it is.
func (s *Service) ReadClickID(workspace account.WorkspaceID, id string) (_ link.ID, clickedAt time.Time, ok bool) {
	token, prefixed := strings.CutPrefix(id, clickIDPrefix)
	content, expiresAt, genuine := s.signer.verify(token, clickIDPurpose(workspace), time.Time{})
	// Base64 has several spellings for the same bytes, and the click is stored under one.
	if !prefixed || !genuine || s.signer.sign(content, clickIDPurpose(workspace), expiresAt) != token {
		return 0, time.Time{}, false
	}
	linkID, _ := binary.Uvarint(content[nonceBytes:])
	return link.ID(linkID), expiresAt.Add(-clickIDLifetime), true
}

// assignClickID gives a person's visit to a tracked link its click id. A visit that resumes keeps the one that it has.
func (s *Service) assignClickID(c *attempt) {
	switch workspace := c.link.WorkspaceID; {
	case c.link.Long || !c.link.TracksConversions(s.Workspaces.TracksConversions(workspace)):
	case c.visitor.Agent.Bot || c.request.Probe || s.isOwn(c.request, workspace):
	case c.resumed.nonce != nil:
		c.visitor.ClickID = c.resumed.clickID
	default:
		c.visitor.ClickID = s.signer.clickID(c.link, c.now)
	}
}
