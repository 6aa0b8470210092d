package dashboard

import (
	"cmp"
	"net/url"
	"slices"

	"signpost/domain/account"
)

const tokensPath = settingsPath + "/tokens"

type tokenScreens struct{ *Dashboard }

func (s tokenScreens) mount() {
	s.get(tokensPath, s.list)
	s.post(tokensPath, s.create)
	s.post(tokensPath+"/:id/revoke", s.revoke)
}

type tokensView struct {
	settingsFrame
	Tokens []account.Token
	Form   *form
	// Issued is the token that this request made, if it made one.
	Issued *account.NewToken
}

// NameOf returns the name of one of the tokens, or "".
func (v *tokensView) NameOf(id string) string {
	if at := slices.IndexFunc(v.Tokens, func(t account.Token) bool { return t.ID == id }); at >= 0 {
		return v.Tokens[at].Name
	}
	return ""
}

func (s tokenScreens) list(r *request) error {
	return s.listWith(r, nil)
}

func (s tokenScreens) listWith(r *request, issued *account.NewToken) error {
	tokens, err := s.Accounts.Tokens(r, r.actor)
	if err != nil {
		return err
	}
	return r.render("settings_tokens", &tokensView{
		settingsFrame: r.settingsFrame(), Tokens: tokens, Issued: issued,
		Form: r.formNamed("token", url.Values{"scopes": {string(account.Read)}}),
	})
}

// create answers with the page itself, so that the secret passes through no cookie and no URL.
func (s tokenScreens) create(r *request) error {
	var asked account.TokenRequest
	fields := bindings{bindText("name", &asked.Name), bindChoices("scopes", &asked.Scopes), bindTime("expiresAt", &asked.ExpiresAt, r.zone())}
	if err := cmp.Or(fields.read(r.form.Values), r.needChoice("scopes")); err != nil {
		return r.refuse(err, s.list)
	}
	issued, err := s.Accounts.IssueToken(r, r.actor, asked)
	if err != nil {
		return r.refuse(err, s.list)
	}
	r.form = nil
	return s.listWith(r, &issued)
}

func (s tokenScreens) revoke(r *request) error {
	return r.conclude(s.Accounts.RevokeToken(r, r.actor, r.http.Params("id")), s.list, tokensPath, "The token is revoked.")
}
