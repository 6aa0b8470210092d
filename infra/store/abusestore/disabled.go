package abusestore

import (
	"context"
	"encoding/json"
	"slices"

	"gorm.io/gorm"

	"signpost/domain/abuse"
	"signpost/domain/account"
	"signpost/domain/base/change"
	"signpost/domain/base/fault"
	"signpost/domain/domains"
	"signpost/domain/link"
	"signpost/infra/store/db"
	"signpost/infra/store/linkstore"
)

const suspectColumns = `l.id AS suspect_id, l.domain_id, l.key, l.spec, l.deleted, l.disabled,
	COALESCE(u.email, '') AS creator, COALESCE(u.disabled, FALSE) AS creator_disabled`

type suspectRow struct {
	SuspectID                          link.ID
	DomainID                           domains.ID
	Key, Spec, Creator                 string
	Deleted, Disabled, CreatorDisabled bool
}

func suspects(q *gorm.DB) *gorm.DB {
	return q.Table("links l").Select(suspectColumns).Joins("LEFT JOIN users u ON u.id = l.creator_id")
}

func (r *suspectRow) suspect() (abuse.Suspect, error) {
	suspect := abuse.Suspect{
		ID: r.SuspectID, DomainID: r.DomainID, Key: r.Key, Creator: r.Creator, Destinations: []string{},
		Deleted: r.Deleted, Disabled: r.Disabled, CreatorDisabled: r.CreatorDisabled,
	}
	if r.Deleted {
		return suspect, nil
	}
	var spec link.Spec
	err := json.Unmarshal([]byte(r.Spec), &spec)
	suspect.Destinations = slices.Collect(spec.Destinations())
	return suspect, err
}

// Suspect implements abuse.DisableStore.
func (s *Store) Suspect(ctx context.Context, id link.ID) (abuse.Suspect, error) {
	var row suspectRow
	if err := db.Found(suspects(s.Read(ctx)).Where("l.id = ?", id).Scan(&row), "link"); err != nil {
		return abuse.Suspect{}, err
	}
	return row.suspect()
}

// SetLinkDisabled implements abuse.DisableStore.
func (s *Store) SetLinkDisabled(ctx context.Context, id link.ID, disabled bool) error {
	return s.Write(ctx, func(t *db.Tx) error {
		if err := t.AwaitLinks(); err != nil {
			return err
		}
		links, err := linkstore.ByID(t.Conn, t.DB, []link.ID{id})
		if err != nil {
			return err
		}
		switched, ok := links[id]
		if !ok {
			return fault.Missing("link")
		}
		if err := t.Exec("UPDATE links SET disabled = ? WHERE id = ?", disabled, id).Error; err != nil {
			return err
		}
		return linkstore.AnnounceLinks(t, &switched)
	})
}

// DisabledLinks implements abuse.DisableStore.
func (s *Store) DisabledLinks(ctx context.Context, before link.ID, limit int) (disabled []abuse.Suspect, err error) {
	var rows []suspectRow
	query := suspects(s.Read(ctx)).Where("l.disabled AND NOT l.deleted")
	if err := db.NewestFirst(query, "l.id", before, limit).Scan(&rows).Error; err != nil {
		return nil, err
	}
	disabled = make([]abuse.Suspect, len(rows))
	for i := range rows {
		if disabled[i], err = rows[i].suspect(); err != nil {
			return nil, err
		}
	}
	return disabled, nil
}

// SetAccountDisabled implements abuse.DisableStore. It writes no row of links, so it is as quick for a million as for one.
func (s *Store) SetAccountDisabled(ctx context.Context, email string, disabled bool) error {
	return s.Write(ctx, func(t *db.Tx) error {
		t.Announce(change.Access, "")
		t.Announce(change.Keys, "")
		if err := db.Found(t.Exec("UPDATE users SET disabled = ? WHERE email = ?", disabled, email), "account"); err != nil {
			return err
		}
		return t.Exec("DELETE FROM invitations WHERE inviter_id IN (SELECT id FROM users WHERE email = ? AND disabled)", email).Error
	})
}

// DisabledAccounts implements abuse.DisableStore.
func (s *Store) DisabledAccounts(ctx context.Context, before account.UserID, limit int) (accounts []abuse.Account, err error) {
	err = db.NewestFirst(s.Read(ctx).Table("users").Select("id, email").Where("disabled"), "id", before, limit).Scan(&accounts).Error
	return accounts, err
}
