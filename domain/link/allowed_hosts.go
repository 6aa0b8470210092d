package link

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/weburl"
)

// opensOtherApps matches the schemes that lead to any site or store page, in ways that name no host that could be checked.
var opensOtherApps = regexp.MustCompile(
	`^(intent|android-app|market|itms.*|.*https?|ftps?|wss?|googlechrome.*|firefox.*|microsoft-edge.*|opera.*|brave|samsunginternet):`)

// checkAllowedHosts refuses what a token with allowed hosts may not add to a link. before is empty for a new link.
func (s *Service) checkAllowedHosts(actor *account.Actor, l *Link, before *Spec) error {
	hosts := actor.Credential.AllowedHosts
	if len(hosts) == 0 {
		return nil
	}
	if l.WebhookURL != "" && l.WebhookURL != before.WebhookURL {
		return actor.MaySetWebhook()
	}
	had, apps := slices.Collect(before.Destinations()), s.domains.ByID(l.DomainID).Apps
	for field := range l.URLs() {
		if field.WebOnly || slices.Contains(had, *field.Value) || apps.HasStorePage(*field.Value) {
			continue
		}
		if !isWithin(hosts, *field.Value) {
			return fault.Field(field.Name, "leads outside this token's allowedHosts: %s", strings.Join(hosts, ", "))
		}
	}
	return nil
}

// isWithin takes an app's own link, such as shop://product/42, as long as it names no site outside the hosts.
func isWithin(hosts account.AllowedHosts, destination string) bool {
	named := weburl.HostsIn(destination)
	if weburl.IsWeb(destination) {
		return hosts.Allow(named[0])
	}
	if _, rest, _ := strings.Cut(destination, ":"); !strings.HasPrefix(rest, "//") || opensOtherApps.MatchString(destination) {
		return false
	}
	return !slices.ContainsFunc(named, func(host string) bool { return strings.ContainsAny(host, ".:") && !hosts.Allow(host) })
}

// CreateForApp is Create for a token that anyone can read, in an app or a web page. That must be one with allowed hosts.
func (s *Service) CreateForApp(ctx context.Context, actor account.Actor, request Request) (Link, error) {
	if len(actor.Credential.AllowedHosts) == 0 {
		return Link{}, fault.New(fault.Forbidden, "this needs a token with allowedHosts, since anyone can read a token in an app")
	}
	made, _, err := s.Create(ctx, actor, request)
	return made, err
}
