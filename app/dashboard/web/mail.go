package web

type EmailView struct {
	Frame
	Form *Form
}

type MailedView struct {
	Frame
	Email string
	// Confirming is set when the mail confirms a link. MembersOnly is set when a stranger gets none.
	Confirming, MembersOnly bool
}
