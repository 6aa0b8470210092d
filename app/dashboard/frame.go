package dashboard

import (
	"crypto/rand"
	"net/http"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"signpost/domain/account"
	"signpost/domain/account/team"
	"signpost/domain/domains/doctor"
)

const dateLayout = "2 Jan 2006"

// frame is what the layout needs, and what every screen may use. Each view embeds it.
type frame struct {
	Actor  account.Actor
	Path   string
	Hidden hiddenFields
	Flash  string
	Zone   *time.Location
	// AnswersForm is set on a page whose own address cannot be reloaded.
	AnswersForm bool
	// Workspaces are those that the member can switch between.
	Workspaces []team.Workspace
	// ServerFindings are faults of the server's set-up that make its figures wrong. Only the operator has any.
	ServerFindings []doctor.Finding
}

// hiddenFields are what the "csrf" template puts into every form that posts.
type hiddenFields struct {
	CSRF, Submission string
	// Workspace is 0 on a page that shows none.
	Workspace account.WorkspaceID
}

func (r *request) frame() frame {
	hidden := hiddenFields{CSRF: r.csrfToken(), Submission: rand.Text()}
	if r.showsWorkspace {
		hidden.Workspace = r.actor.WorkspaceID
	}
	return frame{Actor: r.actor, Path: r.http.Path(), Hidden: hidden, Zone: r.zone(), AnswersForm: r.http.Method() == http.MethodPost}
}

func (f *frame) setFrame(around frame) {
	*f = around
}

// SignedIn reports whether a member is looking.
func (f *frame) SignedIn() bool {
	return f.Actor.UserID != 0
}

// Can hides the controls that a use case would refuse.
func (f *frame) Can(scope account.Scope) bool {
	return f.Actor.Can(scope)
}

// Under reports whether the page is at a path, or below it.
func (f *frame) Under(path string) bool {
	return strings.HasPrefix(f.Path+"/", path+"/")
}

// Date writes a day in the member's zone.
func (f *frame) Date(at time.Time) string {
	return at.In(f.Zone).Format(dateLayout)
}

// Time writes a moment in the member's zone.
func (f *frame) Time(at time.Time) string {
	return at.In(f.Zone).Format(dateLayout + ", 15:04")
}

// Ago writes how far a moment is from now.
func (f *frame) Ago(at time.Time) string {
	if time.Since(at).Abs() < time.Minute {
		return "just now"
	}
	return humanize.Time(at)
}

// Posting opens a form: it is the argument of the "form" template.
func (f *frame) Posting(posted *form) posting {
	return posting{Hidden: f.Hidden, Form: posted}
}

type posting struct {
	Hidden hiddenFields
	Form   *form
}

// Confirm is the argument of the "confirm" template: a button that asks before it posts to action.
func (f *frame) Confirm(action, verb, question string) confirmation {
	return confirmation{Hidden: f.Hidden, Action: action, Verb: verb, Question: question}
}

type confirmation struct {
	Hidden                 hiddenFields
	Action, Verb, Question string
}
