// Package app lists the use cases that its subpackages, the ways into the product, call.
package app

import (
	"signpost/domain/abuse"
	"signpost/domain/account"
	"signpost/domain/account/sso"
	"signpost/domain/account/submission"
	"signpost/domain/account/team"
	"signpost/domain/analytics/conversion"
	"signpost/domain/analytics/share"
	"signpost/domain/analytics/split"
	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/view"
	"signpost/domain/analytics/visit"
	"signpost/domain/click"
	"signpost/domain/domains"
	"signpost/domain/domains/doctor"
	"signpost/domain/link"
	"signpost/domain/link/health"
	"signpost/domain/link/qr"
	"signpost/domain/transfer"
	"signpost/domain/upload"
	"signpost/domain/webhook"
)

// Services are the use cases, as package wire builds them.
type Services struct {
	Abuse       *abuse.Service
	Accounts    *account.Service
	Audit       *account.AuditLog
	Codes       *qr.Service
	Directory   *domains.Directory
	Domains     *domains.Service
	Health      *health.Service
	Links       *link.Service
	Shares      *share.Service
	Splits      *split.Service
	Stats       *stats.Service
	Submissions *submission.Service
	Teams       *team.Service
	Tester      *click.Tester
	Uploads     *upload.Service
	Views       *view.Service
	Visits      *visit.Service
	Webhooks    *webhook.Service
	// SSO is nil without single sign-on.
	SSO *sso.Service

	// Only a server has these. They are nil in the other commands.
	Apps        *click.Apps
	Clicks      *click.Service
	Conversions *conversion.Service
	Doctor      *doctor.Service
	Transfers   *transfer.Service
}
