package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"signpost/domain/account"
	"signpost/e2e/rig"
	"signpost/infra/mail/mailtest"
)

func TestTheAuditLogSaysWhoDidWhatAndHoldsNoSecret(t *testing.T) {
	t.Parallel()
	inbox := mailtest.Start(t)
	server := rig.Start(t, "SIGNPOST_SMTP_URL="+inbox.URL())
	owner := server.Member("owner@example.com", "--name", "Ops").With("X-Forwarded-For", "203.0.113.9")
	type made struct{ ID, Token, Secret, URL string }
	post := func(path string, body rig.JSON) made {
		return rig.Decode[made](owner.Post("/api/v1"+path, body).Expect(http.StatusCreated))
	}

	post("/invitations", rig.JSON{"email": "ada@example.com", "role": "viewer"})
	ada := newFormClient(t, server)
	ada.get(urlInMail(t, inbox, "ada@example.com")).submit("/-/invitation/", nil)
	ada.get("/-/settings/export").submit("/-/settings/export/links", nil).expect(http.StatusOK)
	ada.get("/-/settings/audit").expect(http.StatusForbidden)
	owner.Patch("/api/v1/members/2", rig.JSON{"role": "editor"}).Expect(http.StatusOK)
	owner.Patch("/api/v1/members/1", rig.JSON{"role": "viewer"}).Expect(http.StatusConflict)
	token, share := post("/tokens", rig.JSON{"name": "Nightly"}), post("/shares", rig.JSON{"tag": "print"})
	domain := post("/domains", rig.JSON{"host": "go.shop.example"})
	app := post("/apps", rig.JSON{"name": "Shop", "android": rig.JSON{"package": "example.shop"}})
	endpoint := post("/webhooks", rig.JSON{"url": "https://hooks.example/hunter2", "headers": rig.JSON{"X-Key": "hunter2"}})
	owner.Post("/api/v1/webhooks/"+endpoint.ID+"/rotate", rig.JSON{}).Expect(http.StatusOK)
	post("/links", rig.JSON{"url": "https://shop.example/", "webhookUrl": "https://logs.example/hunter2"})
	owner.Get("/api/v1/exports/visits").Expect(http.StatusOK)
	for _, path := range []string{
		"members/2", "tokens/" + token.ID, "shares/" + share.ID, "domains/" + domain.ID, "apps/" + app.ID, "webhooks/" + endpoint.ID,
	} {
		owner.Delete("/api/v1/" + path).Expect(http.StatusNoContent)
	}

	log := owner.Get("/api/v1/audit-log").Expect(http.StatusOK)
	var lines []string
	for _, e := range slices.Backward(rig.Decode[rig.Page[account.AuditEntry]](log).Items) {
		lines = append(lines, e.Actor[:3]+" "+string(e.Via)+e.Token+" "+string(e.Action)+": "+strings.Split(e.Subject, " with the scopes")[0])
	}
	assert.Equal(t, []string{
		"own command token.created: “Ops”",
		"own apiOps member.invited: ada@example.com as viewer",
		"ada invitation member.joined: ada@example.com as viewer, invited by owner@example.com",
		"ada session data.exported: links",
		"own apiOps member.role_changed: ada@example.com, from viewer to editor",
		"own apiOps token.created: “Nightly”",
		"own apiOps share.created: share 1 of the tag print",
		"own apiOps domain.added: go.shop.example",
		"own apiOps app.added: Shop",
		"own apiOps webhook.added: endpoint 1 on hooks.example",
		"own apiOps webhook.secret_rotated: endpoint 1 on hooks.example",
		"own apiOps webhook.added: endpoint 2 on logs.example, as a link's webhookUrl",
		"own apiOps data.exported: visits",
		"own apiOps member.removed: ada@example.com",
		"own apiOps token.revoked: “Nightly” of owner@example.com",
		"own apiOps share.revoked: share 1",
		"own apiOps domain.removed: go.shop.example",
		"own apiOps app.removed: Shop",
		"own apiOps webhook.removed: endpoint 1 on hooks.example",
	}, lines)
	for _, secret := range []string{token.Token, endpoint.Secret, share.URL, "hunter2", "203.0.113.9"} {
		assert.NotContains(t, log.Body, secret)
	}
	assert.NotContains(t, server.Member("other@example.com").Get("/api/v1/audit-log").Body, "owner@example.com")
}
