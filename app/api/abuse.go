package api

import (
	"context"
	"io"

	"signpost/domain/abuse"
	"signpost/domain/account"
)

type namedLink struct {
	URL string `json:"url" doc:"The short URL."`
}

type namedAccount struct {
	Email string `json:"email"`
}

type hostSearch struct {
	Paging
	Search string `query:"search" doc:"A part of the host."`
}

// abuseTally keeps the name that the OpenAPI file was released with.
type abuseTally abuse.BlocklistResult

func (a *API) mountAbuse() {
	const tag = "Operator"
	register(a, operation{
		id: "list-abuse-reports", route: "GET /operator/reports", tag: tag, summary: "List abuse reports",
		description: "The open ones, newest first.",
	}, paged(a.Abuse.Reports, func(r abuse.LinkReport) string { return r.ID.String() }))
	register(a, operation{
		id: "close-abuse-report", route: "DELETE /operator/reports/{id}", tag: tag, summary: "Close abuse report",
		description: "Also closes the earlier reports of its link.",
	}, deleteByID(a.Abuse.CloseReport))

	setLinkDisabled := func(disabled bool) func(caller, *body[namedLink]) (*body[abuse.Suspect], error) {
		return func(call caller, input *body[namedLink]) (*body[abuse.Suspect], error) {
			return answer(a.Abuse.SetLinkDisabled(call, call.Actor, input.Body.URL, disabled))
		}
	}
	register(a, operation{
		id: "list-disabled-links", route: "GET /operator/links/disabled", tag: tag, summary: "List disabled links",
		description: "Newest first.",
	}, paged(a.Abuse.DisabledLinks, func(s abuse.Suspect) string { return s.ID.String() }))
	register(a, operation{
		id: "disable-link", route: "POST /operator/links/disable", tag: tag, summary: "Disable link",
		description: "It answers 410, whichever workspace has it.",
	}, setLinkDisabled(true))
	register(a, operation{id: "enable-link", route: "POST /operator/links/enable", tag: tag, summary: "Enable link"},
		setLinkDisabled(false))

	setAccountDisabled := func(disabled bool) func(caller, *body[namedAccount]) (*nothing, error) {
		return func(call caller, input *body[namedAccount]) (*nothing, error) {
			return nil, a.Abuse.SetAccountDisabled(call, call.Actor, input.Body.Email, disabled)
		}
	}
	register(a, operation{
		id: "list-disabled-accounts", route: "GET /operator/accounts/disabled", tag: tag, summary: "List disabled accounts",
		description: "Newest first.",
	}, paged(a.Abuse.DisabledAccounts, func(a abuse.Account) string { return a.ID.String() }))
	register(a, operation{
		id: "disable-account", route: "POST /operator/accounts/disable", tag: tag, summary: "Disable account",
		description: "Its sessions, its tokens and the links that it made stop.",
	}, setAccountDisabled(true))
	register(a, operation{id: "enable-account", route: "POST /operator/accounts/enable", tag: tag, summary: "Enable account"},
		setAccountDisabled(false))

	register(a, operation{
		id: "list-blocked-hosts", route: "GET /operator/hosts/blocked", tag: tag, summary: "List blocked hosts",
		description: "In alphabetical order.",
	}, func(call caller, input *hostSearch) (*body[page[string]], error) {
		hosts, err := a.Abuse.BlockedHosts(call, call.Actor, input.Search, input.After, input.Limit)
		return answer(pageOf(hosts, func(host string) string { return host }), err)
	})
	editBlocklist := func(op operation, use func(context.Context, account.Actor, io.Reader) (abuse.BlocklistResult, error)) {
		op.description = "The body is text of up to 64 MiB: a host on each line, a hosts file, or ||host^ rules."
		op.streams, op.maxBody = []string{"text/plain"}, abuse.MaxFileBytes
		register(a, op, func(call caller, _ *nothing) (*body[abuseTally], error) {
			result, err := use(call, call.Actor, a.server.Body(call.request))
			return answer(abuseTally(result), err)
		})
	}
	editBlocklist(operation{id: "block-hosts", route: "POST /operator/hosts/block", tag: tag, summary: "Block hosts"}, a.Abuse.Block)
	editBlocklist(operation{id: "unblock-hosts", route: "POST /operator/hosts/unblock", tag: tag, summary: "Unblock hosts"}, a.Abuse.Unblock)
}
