package api

import (
	"net/http"

	"signpost/domain/account"
)

func (a *API) mountAudit() {
	register(a, operation{
		id: "list-audit-log", method: http.MethodGet, path: "/audit-log", tag: "Teams", summary: "List audit log",
		description: "Who changed members, tokens, domains, apps, webhooks and shares, and who exported. Newest first, for owners.",
	}, func(call caller, input *struct{ Paging }) (*body[page[account.AuditEntry]], error) {
		after, err := cursor[account.AuditEntryID](input.After)
		if err != nil {
			return nil, err
		}
		entries, err := a.audit.List(call, call.Actor, after, input.Limit)
		return answer(pageOf(entries, func(e *account.AuditEntry) account.AuditEntryID { return e.ID }), err)
	})
}
