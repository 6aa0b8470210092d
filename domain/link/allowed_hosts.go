package link

import (
	"context"
	"slices"
	"strings"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/weburl"
	"signpost/domain/domains"
)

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
	outside := func(field string) error {
		return fault.Field(field, "leads outside this token's allowedHosts: %s", strings.Join(hosts, ", "))
	}
	if scheme := l.IOS.Scheme; scheme != "" && scheme != before.IOS.Scheme && !allowsScheme(hosts, apps, scheme) {
		return outside("ios.scheme")
	}
	for _, field := range l.URLs() {
		if field.WebOnly || slices.Contains(had, *field.Value) || apps.HasStorePage(*field.Value) {
			continue
		}
		if !isWithin(hosts, apps, *field.Value) {
			return outside(field.Name)
		}
	}
	return nil
}

// isWithin takes an app's own link, such as shop://product/42, as long as it names no site outside the hosts.
func isWithin(hosts account.AllowedHosts, apps domains.Apps, destination string) bool {
	named := weburl.HostsIn(destination)
	if weburl.IsWeb(destination) {
		return hosts.Allow(named[0])
	}
	if scheme, _, _ := strings.Cut(destination, ":"); !allowsScheme(hosts, apps, scheme) {
		return false
	}
	return !slices.ContainsFunc(named, func(host string) bool { return strings.ContainsAny(host, ".:") && !hosts.Allow(host) })
}

// allowsScheme takes one that the token lists, as in myapp://. It also takes the names that an app's scheme nearly always
// has: the app's id, or a part of that or of an allowed host, as shop is of shop.example.
func allowsScheme(hosts account.AllowedHosts, apps domains.Apps, scheme string) bool {
	names := slices.Clone(hosts)
	for _, app := range apps {
		names = append(names, app.IOS.BundleID, app.Android.Package)
	}
	return slices.ContainsFunc(names, func(name string) bool {
		parts := append(strings.Split(name, "."), strings.TrimSuffix(name, account.SchemeSuffix))
		return slices.ContainsFunc(parts, func(part string) bool { return strings.EqualFold(part, scheme) })
	})
}

// CreateForApp is Create for a token that anyone can read, in an app or a web page. That must be one with allowed hosts.
func (s *Service) CreateForApp(ctx context.Context, actor account.Actor, request Request) (Link, error) {
	if len(actor.Credential.AllowedHosts) == 0 {
		return Link{}, fault.New(fault.Forbidden, "this needs a token with allowedHosts, since anyone can read a token in an app")
	}
	made, _, err := s.Create(ctx, actor, request)
	return made, err
}
