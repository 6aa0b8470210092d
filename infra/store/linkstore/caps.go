package linkstore

import (
	"context"
	"errors"

	"signpost/domain/click"
	"signpost/domain/link"
	"signpost/infra/store/db"
)

// errCapReached rolls an admission back.
var errCapReached = errors.New("the link has reached its cap")

// IsAdmitted implements click.Caps.
func (s *Store) IsAdmitted(ctx context.Context, id link.ID, browser click.BrowserID) (bool, error) {
	return db.Exists(s.LookUp(ctx).Table("admissions").Where("link_id = ? AND browser = ?", id, browser))
}

// Admit implements click.Caps.
func (s *Store) Admit(ctx context.Context, admission click.Admission) (bool, error) {
	s.noteInteractiveWrite()
	err := s.Write(ctx, func(t *db.Tx) error {
		added := t.Exec("INSERT INTO admissions (link_id, browser) VALUES (?, ?) ON CONFLICT DO NOTHING",
			admission.LinkID, admission.Browser)
		switch {
		case added.Error != nil:
			return added.Error
		case added.RowsAffected > 0:
			return spendClick(t, admission.LinkID, admission.MaxClicks)
		case admission.IsClick:
			return t.Exec("UPDATE link_counts SET repeats = repeats + 1 WHERE link_id = ?", admission.LinkID).Error
		}
		return nil
	})
	if errors.Is(err, errCapReached) {
		return false, nil
	}
	return err == nil, err
}

// spendClick also counts against the cap the clicks from before the link had one.
func spendClick(t *db.Tx, id link.ID, maxClicks int64) error {
	const people = "(counts.clicks - counts.repeats)"
	spent := t.Exec(`
		INSERT INTO link_counts AS counts (link_id, workspace_id, clicks, spent)
		SELECT id, workspace_id, 0, 1 FROM links WHERE id = ?
		ON CONFLICT (link_id) DO UPDATE
		SET spent = 1 + CASE WHEN counts.spent > `+people+` THEN counts.spent ELSE `+people+` END
		WHERE counts.spent < ? AND `+people+` < ?`, id, maxClicks, maxClicks)
	if spent.Error == nil && spent.RowsAffected == 0 {
		return errCapReached
	}
	return spent.Error
}

// HasClickLeft implements click.Caps.
func (s *Store) HasClickLeft(ctx context.Context, id link.ID, maxClicks int64) (bool, error) {
	reached, err := db.Exists(s.LookUp(ctx).Table("link_counts").
		Where("link_id = ? AND (spent >= ? OR clicks - repeats >= ?)", id, maxClicks, maxClicks))
	return !reached, err
}
