package api

import (
	"context"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"signpost/domain/abuse"
	"signpost/domain/account"
	"signpost/domain/base/ident"
	"signpost/domain/link"
)

const operatorTag = "Operator"

// MountAbuse adds the operator's operations against abuse.
func (a *API) MountAbuse(service *abuse.Service) {
	ops := abuseOperations{API: a, abuse: service}
	get := func(id, path, summary, description string) operation {
		return operation{id: id, method: http.MethodGet, path: "/operator" + path, tag: operatorTag, summary: summary, description: description}
	}
	post := func(id, path, summary, description string) operation {
		return operation{id: id, method: http.MethodPost, path: "/operator" + path, tag: operatorTag, summary: summary, description: description}
	}
	register(a, get("list-abuse-reports", "/reports", "List abuse reports", "The open ones, newest first."), ops.reports)
	register(a, operation{
		id: "close-abuse-report", method: http.MethodDelete, path: "/operator/reports/{id}", tag: operatorTag, summary: "Close abuse report",
		description: "Also closes the earlier reports of its link.",
	}, ops.closeReport)

	register(a, get("list-disabled-links", "/links/disabled", "List disabled links", "Newest first."), ops.disabledLinks)
	register(a, post("disable-link", "/links/disable", "Disable link", "It answers 410, whichever workspace has it."), ops.switchLink(true))
	register(a, post("enable-link", "/links/enable", "Enable link", ""), ops.switchLink(false))
	register(a, get("list-disabled-accounts", "/accounts/disabled", "List disabled accounts", "Newest first."), ops.disabledAccounts)
	register(a, post("disable-account", "/accounts/disable", "Disable account", "Its sessions, its tokens and the links that it made stop."), ops.switchAccount(true))
	register(a, post("enable-account", "/accounts/enable", "Enable account", ""), ops.switchAccount(false))

	const listForms = "The body is text of up to 64 MiB: a host on each line, a hosts file, or ||host^ rules."
	register(a, get("list-blocked-hosts", "/hosts/blocked", "List blocked hosts", "In alphabetical order."), ops.blockedHosts)
	ops.registerList(post("block-hosts", "/hosts/block", "Block hosts", listForms), service.Block)
	ops.registerList(post("unblock-hosts", "/hosts/unblock", "Unblock hosts", listForms), service.Unblock)
}

type abuseOperations struct {
	*API
	abuse *abuse.Service
}

func (o abuseOperations) reports(call caller, input *struct{ Paging }) (*body[page[abuse.LinkReport]], error) {
	after, err := cursor[abuse.ReportID](input.After)
	if err != nil {
		return nil, err
	}
	reports, err := o.abuse.Reports(call, call.Actor, after, input.Limit)
	return answer(pageOf(reports, func(r *abuse.LinkReport) abuse.ReportID { return r.ID }), err)
}

func (o abuseOperations) closeReport(call caller, input *byID) (*nothing, error) {
	return nil, o.abuse.CloseReport(call, call.Actor, ident.Parse[abuse.ReportID](input.ID))
}

func (o abuseOperations) disabledLinks(call caller, input *struct{ Paging }) (*body[page[abuse.Suspect]], error) {
	after, err := cursor[link.ID](input.After)
	if err != nil {
		return nil, err
	}
	links, err := o.abuse.DisabledLinks(call, call.Actor, after, input.Limit)
	return answer(pageOf(links, func(s *abuse.Suspect) link.ID { return s.ID }), err)
}

type namedLink struct {
	URL string `json:"url" doc:"The short URL."`
}

func (o abuseOperations) switchLink(disabled bool) func(caller, *body[namedLink]) (*body[abuse.Suspect], error) {
	return func(call caller, input *body[namedLink]) (*body[abuse.Suspect], error) {
		return answer(o.abuse.SetLinkDisabled(call, call.Actor, input.Body.URL, disabled))
	}
}

func (o abuseOperations) disabledAccounts(call caller, input *struct{ Paging }) (*body[page[abuse.Account]], error) {
	after, err := cursor[account.UserID](input.After)
	if err != nil {
		return nil, err
	}
	accounts, err := o.abuse.DisabledAccounts(call, call.Actor, after, input.Limit)
	return answer(pageOf(accounts, func(a *abuse.Account) account.UserID { return a.ID }), err)
}

type namedAccount struct {
	Email string `json:"email"`
}

func (o abuseOperations) switchAccount(disabled bool) func(caller, *body[namedAccount]) (*nothing, error) {
	return func(call caller, input *body[namedAccount]) (*nothing, error) {
		return nil, o.abuse.SetAccountDisabled(call, call.Actor, input.Body.Email, disabled)
	}
}

type hostSearch struct {
	Paging
	Search string `query:"search" doc:"A part of the host."`
}

func (o abuseOperations) blockedHosts(call caller, input *hostSearch) (*body[page[string]], error) {
	hosts, err := o.abuse.BlockedHosts(call, call.Actor, input.Search, input.After, input.Limit)
	if len(hosts) == 0 {
		return answer(page[string]{Items: []string{}}, err)
	}
	return answer(page[string]{Items: hosts, Next: hosts[len(hosts)-1]}, err)
}

// registerList mounts an operation whose body is a list of hosts.
func (o abuseOperations) registerList(op operation, edit func(context.Context, account.Actor, io.Reader) (abuse.Tally, error)) {
	o.server.StreamBody(prefix+op.path, abuse.MaxFileBytes)
	register(o.API, op, func(call caller, _ *nothing) (*body[abuse.Tally], error) {
		return answer(edit(call, call.Actor, o.server.Body(call.request)))
	})
	// Described only now, since Huma reads the whole of any body that it knows of.
	o.OpenAPI().Paths[prefix+op.path].Post.RequestBody = &huma.RequestBody{Required: true, Content: asFile("text/plain")}
}
