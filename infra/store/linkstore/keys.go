package linkstore

import (
	"context"
	"slices"
	"strings"

	"signpost/domain/base/change"
	"signpost/domain/domains"
	"signpost/domain/link"
	"signpost/domain/link/key"
	"signpost/infra/store/db"
)

// clickColumns are what a click needs of a link l.
var clickColumns = "l.id, l.workspace_id, l.domain_id, l.endpoint_id, " + isDisabled("l") +
	", l.key, l.password_hash, l.spec, l.fetched_head, l.split_history"

// In both statements, a cast keeps SQLite from planning them again whenever a parameter gets a new value.
var (
	selectByID = `
		SELECT l.key, 0, ` + clickColumns + `
		FROM links l JOIN workspaces w ON w.id = l.workspace_id AND NOT w.deleted
		WHERE l.id = CAST($1 AS BIGINT) AND l.sole_key AND l.key = CAST($2 AS TEXT) AND NOT l.deleted`
	selectBySlot = `
		SELECT k.key, k.matching, ` + clickColumns + `
		FROM link_keys k JOIN links l ON l.id = k.link_id JOIN workspaces w ON w.id = l.workspace_id AND NOT w.deleted
		WHERE k.domain_id = CAST($1 AS BIGINT) AND k.fold = CAST($2 AS TEXT) AND NOT l.deleted
		ORDER BY k.matching DESC`
)

// LinksAt is LinksInSlot for a click on a path of the slot. A default key holds its link's id, and reading by that
// saves a page from disk where the keys no longer fit in memory.
func (s *Store) LinksAt(ctx context.Context, slot link.Slot, path string) ([]key.Key, []*link.Link, error) {
	for _, id := range key.SequenceIDs(path) {
		if id > s.lastLinkSeen.Load() || id <= s.lastUnmarked.Load() {
			continue // most texts that are no default key end here
		}
		keys, links, err := s.readForClick(ctx, selectByID, id, path)
		if err != nil || len(links) > 0 && links[0].DomainID == slot.DomainID {
			return keys, links, err
		}
	}
	return s.LinksInSlot(ctx, slot)
}

// LinksInSlot returns the live links that the keys of a slot lead to, each beside its key.
func (s *Store) LinksInSlot(ctx context.Context, slot link.Slot) ([]key.Key, []*link.Link, error) {
	return s.readForClick(ctx, selectBySlot, int64(slot.DomainID), slot.Fold)
}

func (s *Store) readForClick(ctx context.Context, query string, number int64, text string) (keys []key.Key, links []*link.Link, err error) {
	var held key.Key
	var row linkRow
	var rows []linkRow
	err = s.LookUpEach(ctx, query, []any{number, text},
		func() { keys, rows = append(keys, held), append(rows, row) },
		&held.Text, &held.Matching, &row.ID, &row.WorkspaceID, &row.DomainID, &row.EndpointID, &row.Disabled,
		&row.Key, &row.PasswordHash, &row.Spec, &row.FetchedHead, &row.SplitHistory)
	if err != nil {
		return nil, nil, err
	}
	for i := range rows {
		// A link that was renamed to another letter case would otherwise compete with itself for a third spelling.
		for j := range i {
			if rows[j].ID == rows[i].ID && keys[j].Accepts(keys[i].Text) {
				keys[i].Matching = key.Exact
			}
		}
		l, err := rows[i].link()
		if err != nil {
			return nil, nil, err
		}
		links = append(links, &l)
	}
	return keys, links, nil
}

// Holders implements link.Tx.
func (t linkTx) Holders(slots []link.Slot) (map[link.Slot][]link.Holder, error) {
	holders := make(map[link.Slot][]link.Holder, len(slots))
	for _, slot := range slots {
		holders[slot] = nil
	}
	for domain, folds := range foldsByDomain(slots) {
		slot := link.Slot{DomainID: domain}
		var holder link.Holder
		err := t.Conn.ScanEach(t.Raw(`
			SELECT fold, key, matching, workspace_id,
				COALESCE((SELECT id FROM links WHERE id = link_id AND NOT deleted), 0),
				EXISTS (SELECT 1 FROM links WHERE links.id = link_id AND `+isDisabled("links")+`)
			FROM link_keys WHERE domain_id = ? AND ?`, domain, t.Conn.InTexts("fold", folds)),
			func() {
				holder.Deleted = holder.LinkID == 0
				holders[slot] = append(holders[slot], holder)
			},
			&slot.Fold, &holder.Text, &holder.Matching, &holder.WorkspaceID, &holder.LinkID, &holder.Disabled)
		if err != nil {
			return nil, err
		}
	}
	return holders, nil
}

// foldsByDomain sorts each domain's folds, so that a query reads their index in order.
func foldsByDomain(slots []link.Slot) map[domains.ID][]string {
	byDomain := map[domains.ID][]string{}
	for _, slot := range slots {
		byDomain[slot.DomainID] = append(byDomain[slot.DomainID], slot.Fold)
	}
	for domain, folds := range byDomain {
		slices.Sort(folds)
		byDomain[domain] = slices.Compact(folds)
	}
	return byDomain
}

// insertKeys also reuses a key that the workspace had before.
func insertKeys(t *db.Tx, entries []*link.Entry) error {
	type row struct {
		*link.Entry
		fold string
	}
	rows, ending := make([]row, len(entries)), ""
	var shared []link.Slot
	for i, entry := range entries {
		slot := link.SlotOf(entry.DomainID, entry.Key)
		rows[i] = row{entry, slot.Fold}
		if entry.SharesSlot {
			shared = append(shared, slot)
			t.Announce(change.Keys, slot.String())
			// Only here can the key exist, and both databases pay for this clause on every row.
			ending = "ON CONFLICT (domain_id, fold, key) DO UPDATE SET matching = excluded.matching, former = FALSE, link_id = excluded.link_id"
		} else {
			t.AnnounceHere(change.Keys, slot.String())
		}
	}
	if err := insertPatterns(t, entries); err != nil {
		return err
	}
	// In the order of the index, a large batch visits each of its pages once.
	slices.SortFunc(rows, func(a, b row) int { return strings.Compare(a.fold, b.fold) })
	err := t.InsertRows(db.Into("link_keys", len(rows)).
		Number("domain_id", func(i int) int64 { return int64(rows[i].DomainID) }).
		Text("fold", func(i int) string { return rows[i].fold }).
		Text("key", func(i int) string { return rows[i].Key }).
		Number("matching", func(i int) int64 { return int64(rows[i].Matching) }).
		Number("workspace_id", func(i int) int64 { return int64(rows[i].WorkspaceID) }).
		Number("link_id", func(i int) int64 { return int64(rows[i].ID) }).
		Ending(ending))
	for domain, folds := range foldsByDomain(shared) {
		if err == nil {
			err = t.Exec("UPDATE links SET sole_key = FALSE WHERE sole_key AND id IN (SELECT link_id FROM link_keys WHERE domain_id = ? AND ?)",
				domain, t.Conn.InTexts("fold", folds)).Error
		}
	}
	return err
}

func renameKey(t *db.Tx, revision *link.Revision) error {
	before, after := &revision.Before, &revision.After
	err := t.Exec("UPDATE link_keys SET former = TRUE WHERE domain_id = ? AND fold = ? AND key = ?",
		before.DomainID, key.Fold(before.Key), before.Key).Error
	if err != nil {
		return err
	}
	return insertKeys(t, []*link.Entry{{Link: *after, Matching: revision.Matching, SharesSlot: true, UnderPattern: true}})
}

// AnnounceLinks makes every process forget links, under their keys and under those they had before.
func AnnounceLinks(t *db.Tx, links ...*link.Link) error {
	for _, l := range links {
		t.Announce(change.Keys, link.SlotOf(l.DomainID, l.Key).String())
	}
	var slot link.Slot
	return t.Conn.ScanEach(t.Raw("SELECT domain_id, fold FROM link_keys WHERE former AND ?", db.Among(t.Conn, "link_id", idsOfLinks(links))),
		func() { t.Announce(change.Keys, slot.String()) }, &slot.DomainID, &slot.Fold)
}

func idsOfLinks(links []*link.Link) []link.ID {
	ids := make([]link.ID, len(links))
	for i, l := range links {
		ids[i] = l.ID
	}
	return ids
}
