package settings

import (
	"cmp"
	"net/url"
	"slices"

	"signpost/app/dashboard/web"
	"signpost/domain/account"
)

const tokensPath = settingsPath + "/tokens"

type tokenScreens struct{ screens }

func (s tokenScreens) mount() {
	s.Get(tokensPath, s.list)
	s.Post(tokensPath, s.create)
	s.Post(tokensPath+"/:id/revoke", s.revoke)
}

type tokensView struct {
	web.Frame
	Tokens []account.Token
	Form   *web.Form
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

func (s tokenScreens) list(r *web.Request) error {
	return s.listWith(r, nil)
}

func (s tokenScreens) listWith(r *web.Request, issued *account.NewToken) error {
	tokens, err := s.Accounts.Tokens(r, r.Actor)
	if err != nil {
		return err
	}
	return r.Render("settings_tokens", &tokensView{
		Tokens: tokens, Issued: issued,
		Form: r.FormNamed("token", url.Values{"scopes": {string(account.Read)}}),
	})
}

// create answers with the page itself, so that the secret passes through no cookie and no URL.
func (s tokenScreens) create(r *web.Request) error {
	var asked account.TokenRequest
	fields := web.Bindings{
		web.BindText("name", &asked.Name), web.BindChoices("scopes", &asked.Scopes),
		web.BindTime("expiresAt", &asked.ExpiresAt, r.Zone()), web.BindList("allowedHosts", (*[]string)(&asked.AllowedHosts)),
	}
	if err := cmp.Or(fields.Read(r.Form.Values), r.NeedChoice("scopes")); err != nil {
		return r.ShowFormError(err, s.list)
	}
	issued, err := s.Accounts.IssueToken(r, r.Actor, asked)
	if err != nil {
		return r.ShowFormError(err, s.list)
	}
	r.Form = nil
	return s.listWith(r, &issued)
}

func (s tokenScreens) revoke(r *web.Request) error {
	return r.FinishForm(s.Accounts.RevokeToken(r, r.Actor, r.HTTP.Params("id")), s.list, tokensPath, "The token is revoked.")
}
