package account

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"signpost/domain/base/clock"
	"signpost/domain/base/ident"
	"signpost/domain/base/plaintext"
)

// Action is what an entry of the audit log says was done. Its values are stored.
type Action string

// The actions.
const (
	MemberInvited     Action = "member.invited"
	InvitationRevoked Action = "invitation.revoked"
	MemberJoined      Action = "member.joined"
	RoleChanged       Action = "member.role_changed"
	MemberRemoved     Action = "member.removed"
	WorkspaceEdited   Action = "workspace.edited"
	TokenCreated      Action = "token.created"
	TokenRevoked      Action = "token.revoked"
	DomainAdded       Action = "domain.added"
	DomainVerified    Action = "domain.verified"
	DomainEdited      Action = "domain.edited"
	DomainRemoved     Action = "domain.removed"
	AppAdded          Action = "app.added"
	AppEdited         Action = "app.edited"
	AppRemoved        Action = "app.removed"
	WebhookAdded      Action = "webhook.added"
	WebhookEdited     Action = "webhook.edited"
	WebhookPaused     Action = "webhook.paused"
	WebhookResumed    Action = "webhook.resumed"
	WebhookRotated    Action = "webhook.secret_rotated"
	WebhookReplayed   Action = "webhook.replayed"
	WebhookRemoved    Action = "webhook.removed"
	ShareCreated      Action = "share.created"
	ShareEdited       Action = "share.edited"
	ShareRevoked      Action = "share.revoked"
	Exported          Action = "data.exported"
)

type auditEntryKind struct{}

// AuditEntryID identifies an entry of the audit log.
type AuditEntryID = ident.ID[auditEntryKind]

// AuditEntry says who did what, and when. It holds no client's address and no secret.
type AuditEntry struct {
	ID      AuditEntryID `json:"id"`
	At      time.Time    `json:"at"`
	Actor   string       `json:"actor" doc:"The member's email address."`
	Via     Purpose      `json:"via" enum:"session,api,invitation,sso,command" doc:"session is the dashboard."`
	Token   string       `json:"token,omitempty" doc:"The name of the API token that was used."`
	Action  Action       `json:"action" example:"member.role_changed"`
	Subject string       `json:"subject" example:"ada@example.com, from viewer to editor" doc:"What it was done to, for people to read."`
}

// NewAuditEntry describes what the actor has just done.
func NewAuditEntry(actor Actor, action Action, subject string) AuditEntry {
	return AuditEntry{
		At: clock.Now(), Actor: actor.Email, Via: cmp.Or(actor.Credential.Purpose, Command), Token: actor.Credential.Name,
		Action: action, Subject: plaintext.Storable(subject),
	}
}

// AuditStore keeps each workspace's audit log.
type AuditStore interface {
	AddAuditEntry(ctx context.Context, workspace WorkspaceID, entry AuditEntry) error
	// AuditEntries returns the entries before one, or from the last for 0, newest first.
	AuditEntries(ctx context.Context, workspace WorkspaceID, before AuditEntryID, limit int) ([]AuditEntry, error)
}

// AuditLog records changes to who and what can reach a workspace's data. Nobody can edit it.
type AuditLog struct {
	store AuditStore
	log   *slog.Logger
}

// NewAuditLog returns the audit log of every workspace.
func NewAuditLog(store AuditStore, log *slog.Logger) *AuditLog {
	return &AuditLog{store: store, log: log}
}

// Record notes what the actor has just done. That cannot be taken back, so an entry that cannot be stored goes to
// the server's log instead of failing the call.
func (l *AuditLog) Record(ctx context.Context, actor Actor, action Action, subjectFormat string, args ...any) {
	entry := NewAuditEntry(actor, action, fmt.Sprintf(subjectFormat, args...))
	if err := l.store.AddAuditEntry(context.WithoutCancel(ctx), actor.WorkspaceID, entry); err != nil {
		l.log.Error("an audit entry could not be stored",
			"workspace", actor.WorkspaceID, "user", actor.UserID, "action", action, "subject", entry.Subject, "error", err)
	}
}

// List returns a page of the workspace's entries, newest first. after is the last of the page before, or 0.
func (l *AuditLog) List(ctx context.Context, actor Actor, after AuditEntryID, limit int) ([]AuditEntry, error) {
	if err := actor.May(Manage); err != nil {
		return nil, err
	}
	return l.store.AuditEntries(ctx, actor.WorkspaceID, after, limit)
}
