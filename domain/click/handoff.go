package click

import (
	"strings"

	"signpost/domain/base/weburl"
	"signpost/domain/click/route"
)

// resumeTokens let a visit go on in an app or in another browser.
type resumeTokens struct {
	// page is the seen token in the hand-off page's own URL.
	page string
	// button is for the page's buttons. It is the same, except on a guarded link, where it is a pass.
	button  string
	install string
}

// issueTokens gives a resumed visit no new seen token, so that none can be renewed for ever.
func (s *Service) issueTokens(c *attempt) resumeTokens {
	tokens, counted := resumeTokens{page: c.markers.seen}, c.resumed
	if counted.nonce == nil {
		counted = countedVisit{nonce: newNonce(), clickID: c.visitor.ClickID}
	}
	if c.resumed.nonce == nil || c.usedPass {
		tokens.page = s.signer.seen(c.link, c.request.Address, counted, c.now)
	}
	tokens.button = tokens.page
	if c.link.Guarded() {
		tokens.button = s.signer.pass(c.link, counted, c.grant, c.now)
	}
	tokens.install = s.signer.install(c.link, counted.nonce, installPayloadOf(c), c.now)
	return tokens
}

func installPayloadOf(c *attempt) installPayload {
	click := installPayload{query: c.visitor.Query, clickID: c.visitor.ClickID, params: c.link.Params}
	if click.clickID != "" && len(c.link.Split) > 0 {
		click.variant = route.VariantFor(c.link, &c.visitor)
	}
	return click
}

// phoneURL is the link with the visitor's query, for a phone to scan. On a guarded link it holds a pass,
// since the person has given the password or spent a click already.
func (s *Service) phoneURL(c *attempt) string {
	address := weburl.AddQuery(c.request.URLOf(c.link), truncateQuery(c.visitor.Query, maxCarriedQueryBytes))
	if c.link.Guarded() {
		return weburl.AddQuery(address, seenMarker+"="+s.issueTokens(c).button)
	}
	return weburl.AddQuery(address, QRMarker)
}

// addResumeTokens puts the tokens into an answer that leads to an app or its store.
func addResumeTokens(request *Request, answer *Answer, visitor *route.Visitor, tokens resumeTokens) {
	found, home := answer.Link, request.Domain.Home()
	address := request.URLOf(found)
	resumeURL := func(token string) string {
		url := address
		if !found.Long {
			url = weburl.AddQuery(weburl.AddQuery(address, visitor.Query), seenMarker+"="+token)
		}
		if visitor.Agent.IPad {
			url = weburl.AddQuery(url, deviceMarker+"="+deviceIPad)
		}
		return url
	}
	if !found.Long {
		answer.CarryInstall(tokens.install)
	}
	if answer.Action != route.HandOff {
		return
	}
	resume := route.Resume{
		URL: resumeURL(tokens.button), PageURL: resumeURL(tokens.page),
		InstallURL: weburl.AddQuery(address, route.InstallMarker+"="+tokens.install),
	}
	if home.SecondHost != "" {
		resume.SecondURL = home.SecondOrigin() + strings.TrimPrefix(resume.URL, home.Origin)
	}
	answer.Page = new(route.Plan(found, visitor, &answer.Decision, resume))
}
