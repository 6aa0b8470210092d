package settings

import (
	"strings"

	"signpost/app/dashboard/web"
	"signpost/domain/account"
)

const auditEntriesOnAPage = 50

type auditView struct {
	web.Frame
	Entries []account.AuditEntry
	Next    account.AuditEntryID
}

// Words turns member.role_changed into "member role changed".
func (*auditView) Words(action account.Action) string {
	return strings.NewReplacer(".", " ", "_", " ").Replace(string(action))
}

func (s screens) showAuditLog(r *web.Request) error {
	entries, err := s.Audit.List(r, r.Actor, web.QueryID[account.AuditEntryID](r, "after"), auditEntriesOnAPage+1)
	if err != nil {
		return err
	}
	entries, last := web.CutPage(entries, auditEntriesOnAPage)
	return r.Render("settings_audit", &auditView{Entries: entries, Next: last.ID})
}
