package web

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

// DateLayout is how every screen writes a day.
const DateLayout = "2 Jan 2006"

// Frame is what the layout needs, and what every screen may use. Each view embeds it.
type Frame struct {
	Actor  account.Actor
	Path   string
	Hidden hiddenFields
	Flash  string
	// FlashWarning is a flash that says what did not happen.
	FlashWarning string
	// ButtonError is why a button with no fields did not work.
	ButtonError string
	Zone        *time.Location
	Brand       branding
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

func (r *Request) frame() Frame {
	frame := Frame{
		Actor: r.Actor, Path: r.HTTP.Path(), Zone: r.Zone(), Brand: r.branding, AnswersForm: r.HTTP.Method() == http.MethodPost,
		Hidden: hiddenFields{CSRF: r.csrfToken(), Submission: rand.Text()},
	}
	if r.showsWorkspace {
		frame.Hidden.Workspace = r.Actor.WorkspaceID
	}
	if r.Form != nil && r.Form.Get(formField) == "" {
		frame.ButtonError = r.Form.NonFieldError()
	}
	return frame
}

func (f *Frame) setFrame(frame Frame) {
	*f = frame
}

// SignedIn reports whether a member is looking.
func (f *Frame) SignedIn() bool {
	return f.Actor.UserID != 0
}

// Can hides the controls that a use case would refuse.
func (f *Frame) Can(scope account.Scope) bool {
	return f.Actor.Can(scope)
}

// Under reports whether the page is at a path, or below it.
func (f *Frame) Under(path string) bool {
	return strings.HasPrefix(f.Path+"/", path+"/")
}

// Date writes a day in the member's zone.
func (f *Frame) Date(at time.Time) string {
	return at.In(f.Zone).Format(DateLayout)
}

// Time writes a moment in the member's zone.
func (f *Frame) Time(at time.Time) string {
	return at.In(f.Zone).Format(DateLayout + ", 15:04")
}

// Ago writes how far a moment is from now.
func (f *Frame) Ago(at time.Time) string {
	if time.Since(at).Abs() < time.Minute {
		return "just now"
	}
	return humanize.Time(at)
}

// Posting opens a form: it is the argument of the "form" template.
func (f *Frame) Posting(posted *Form) Posting {
	return Posting{Hidden: f.Hidden, Form: posted}
}

// Posting is the argument of the "form" template.
type Posting struct {
	Hidden hiddenFields
	Form   *Form
}

// Confirm is the argument of the "confirm" template: a button that asks before it posts to action.
func (f *Frame) Confirm(action, verb, question string) Confirmation {
	return Confirmation{Hidden: f.Hidden, Action: action, Verb: verb, Question: question}
}

// Confirmation is the argument of the "confirm" template.
type Confirmation struct {
	Hidden                 hiddenFields
	Action, Verb, Question string
}
