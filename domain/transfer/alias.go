package transfer

import (
	"cmp"
	"context"
	"slices"
	"time"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/base/plaintext"
	"signpost/domain/base/weburl"
	"signpost/domain/link"
	"signpost/domain/link/key"
	"signpost/domain/transfer/linkfile"
)

// Aliases are kept in memory until the end of the file. Past these limits a row is imported as an ordinary one.
const (
	maxAliases    = 10_000
	maxAliasBytes = 8 << 20
	maxAliasHops  = 20
)

// alias is a row whose destination may be another short link. No link may lead to one on this server,
// so it gets the destinations of that other link.
type alias struct {
	row linkfile.Row
	// slot and path name the other link in the file, and stored names it on this server.
	slot, stored link.Slot
	path, query  string
	// local is set for a bare path or a URL on this server, and not for one that is only on the row's old host.
	local bool
}

// aliasOf reports whether a row with a key leads to this server, to a bare path, or to its own old host.
func (b *batcher) aliasOf(row linkfile.Row) (alias, bool) {
	own := row.Addresses()[0]
	if own.Key == "" || row.Err != nil {
		return alias{}, false
	}
	oldHost := own.Domain
	destination, relative := row.URL, linkfile.IsPath(row.URL)
	if relative {
		destination = "https://" + cmp.Or(oldHost, b.defaultDomain.Host) + row.URL
	} else if !weburl.IsWeb(destination) {
		destination, _ = weburl.Clean(destination) // an invalid URL has no host
	}
	host := weburl.Host(destination)
	local := relative || host != "" && b.domains.LeadsHere(destination)
	if !local && (host == "" || host != oldHost) {
		return alias{}, false
	}
	place, err := b.domains.Locate(destination)
	if err != nil || place.Path == "" {
		return alias{}, false
	}
	domain, _ := b.domainFor(host)
	slot := link.SlotOf(domain.ID, place.Path)
	found := alias{row: row, slot: slot, stored: slot, path: place.Path, query: place.Query, local: local}
	if place.Named {
		found.stored.DomainID = place.Domain.Home().ID
	}
	return found, true
}

func (b *batcher) holdIfAlias(row linkfile.Row) bool {
	if len(b.aliases) == maxAliases || b.aliasBytes > maxAliasBytes {
		return false
	}
	found, ok := b.aliasOf(row)
	if ok {
		b.aliases, b.aliasBytes = append(b.aliases, found), b.aliasBytes+row.Bytes
	}
	return ok
}

// aliasTargets are the rows of the file that aliases may mean.
type aliasTargets map[link.Slot]keyedRows

type keyedRows struct {
	keys []key.Key
	rows []linkfile.Row
}

func (b *batcher) addAliases(ctx context.Context) error {
	if len(b.aliases) == 0 {
		return nil
	}
	targets, err := b.findAliasTargets(ctx)
	if err != nil {
		return err
	}
	for _, held := range b.aliases {
		row, err := b.resolve(ctx, held, targets, maxAliasHops)
		if err != nil {
			return err
		}
		b.add(row)
		if err := b.sendIfFull(ctx); err != nil {
			return err
		}
	}
	return nil
}

// findAliasTargets reads the file again, since a target can stand anywhere in it.
func (b *batcher) findAliasTargets(ctx context.Context) (aliasTargets, error) {
	targets, wanted, bytes := aliasTargets{}, map[link.Slot]bool{}, 0
	for _, held := range b.aliases {
		wanted[held.slot] = true
	}
	for row, err := range b.reader.Rows() {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		for _, at := range row.Addresses() {
			domain, _ := b.domainFor(at.Domain)
			slot := link.SlotOf(domain.ID, at.Key)
			adopted, err := key.ParseImported(at.Key)
			if !wanted[slot] || err != nil || slices.Contains(targets[slot].keys, adopted) {
				continue
			}
			if bytes += row.Bytes; bytes > 2*maxAliasBytes {
				return targets, nil
			}
			targets[slot] = keyedRows{keys: append(targets[slot].keys, adopted), rows: append(targets[slot].rows, row)}
		}
	}
	return targets, nil
}

// resolve returns the alias's row with the destinations of its target, or with an Err.
func (b *batcher) resolve(ctx context.Context, from alias, targets aliasTargets, hopsLeft int) (linkfile.Row, error) {
	row := from.row
	refuse := func(reason string) (linkfile.Row, error) {
		row.Err = fault.Field("url", "%q %s", plaintext.Excerpt(from.row.URL), reason)
		return row, nil
	}
	target, found, err := b.targetOf(ctx, from, targets)
	if next, isAlias := b.aliasOf(target); found && isAlias && err == nil {
		if hopsLeft == 0 {
			return refuse("leads round in a circle")
		}
		target, err = b.resolve(ctx, next, targets, hopsLeft-1)
	}
	switch {
	case err != nil, !found && !linkfile.IsPath(row.URL):
		// It may be any other page of that host. The row is refused later if it is another workspace's short link.
		return row, err
	case !found:
		return refuse("is the path of no link of the file or of this workspace; write the whole URL")
	case target.Err != nil:
		return refuse("is a short link that is disabled, leads round in a circle, or could not be imported")
	case target.MaxClicks > 0:
		return refuse("is a short link with a click cap, which two links cannot share")
	}
	copyDestinations(&row, target, from.query)
	return row, nil
}

// targetOf looks in the file, and then among the workspace's links.
func (b *batcher) targetOf(ctx context.Context, from alias, targets aliasTargets) (target linkfile.Row, found bool, err error) {
	if i := key.Match(from.path, targets[from.slot].keys); i >= 0 {
		return targets[from.slot].rows[i], true, nil
	}
	if !from.local || plaintext.Storable(from.path) != from.path {
		return target, false, nil
	}
	keys, links, err := b.store.LinksInSlot(ctx, from.stored)
	i := key.Match(from.path, keys)
	if i < 0 || links[i].WorkspaceID != b.actor.WorkspaceID || links[i].Disabled || !b.actor.Can(account.Read) {
		return target, false, err
	}
	target.Spec, target.PasswordHash = links[i].Spec, links[i].PasswordHash
	return target, true, err
}

// copyDestinations gives a row the target's destinations. The row keeps its labels, and the restrictions of both apply.
func copyDestinations(row *linkfile.Row, target linkfile.Row, query string) {
	own, spec := row.Spec, target.Spec
	// Checking a spec cleans it in place, and another goroutine may be storing these.
	spec.Rules, spec.Split = slices.Clone(spec.Rules), slices.Clone(spec.Split)
	spec.URL = weburl.AddQuery(spec.URL, query)
	spec.Title, spec.Tags, spec.Archived, spec.MaxClicks = own.Title, own.Tags, own.Archived, own.MaxClicks
	spec.ExternalID, spec.Paused = own.ExternalID, own.Paused || spec.Paused
	spec.UTM, spec.EndedURL = cmp.Or(own.UTM, spec.UTM), cmp.Or(own.EndedURL, spec.EndedURL)
	spec.StartsAt = slices.MaxFunc([]time.Time{own.StartsAt, spec.StartsAt}, time.Time.Compare)
	if !own.ExpiresAt.IsZero() && (spec.ExpiresAt.IsZero() || own.ExpiresAt.Before(spec.ExpiresAt)) {
		spec.ExpiresAt = own.ExpiresAt
	}
	row.Spec = spec
	if row.Password == "" && row.PasswordHash == "" {
		row.Password, row.PasswordHash = target.Password, target.PasswordHash
	}
}
