package web

// EmailView is a screen that asks for an email address.
type EmailView struct {
	Frame
	Form *Form
}

// MailedView is the screen that says a mail is on its way.
type MailedView struct {
	Frame
	Email string
	// Confirming is set when the mail confirms a link. MembersOnly is set when a stranger gets none.
	Confirming, MembersOnly bool
}
