package conversionstore

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"signpost/domain/account"
	"signpost/domain/analytics/conversion"
	"signpost/domain/analytics/visit"
	"signpost/infra/store/db"
	"signpost/infra/store/visitstore"
)

// clickColumns are what a conversion copies from its click.
var clickColumns = "visitor, " + strings.Join(visitstore.DimensionColumns(), ", ")

// lock puts a conversion wholly before or after the storing of its click, so that one of the two sees the other.
func lock(t *db.Tx) error {
	_, err := t.Advance("conversions", 0)
	return err
}

// TrackClicks runs in the transaction that stores the records, whose ids count up from first. It keeps the dimensions of
// those with a click id, and gives them to the conversions that came first.
func TrackClicks(t *db.Tx, first visit.ID, records []visit.Record) error {
	if !slices.ContainsFunc(records, func(r visit.Record) bool { return r.ClickID != "" }) {
		return nil
	}
	// An install has the id of the click that led to it.
	clicks := gorm.Expr("visits WHERE id >= ? AND click_id <> '' AND kind <> 'install'", first)
	return db.InOrder(
		func() error {
			return t.Exec(`
				INSERT INTO tracked_clicks (click_id, workspace_id, link_id, at, `+clickColumns+`)
				SELECT click_id, workspace_id, link_id, at, `+clickColumns+` FROM ? ORDER BY id ON CONFLICT DO NOTHING`, clicks).Error
		},
		func() error { return lock(t) },
		func() error {
			return t.Exec(`
				UPDATE conversions SET click_pending = FALSE,
					(`+clickColumns+`) = (SELECT `+clickColumns+` FROM tracked_clicks WHERE click_id = conversions.click_id)
				WHERE click_pending AND click_id IN (SELECT click_id FROM ?)`, clicks).Error
		},
	)
}

// copyClick gives a new conversion the dimensions of its click, if that is stored. A click that is no longer tracked
// lives on in its earlier conversions.
func copyClick(t *db.Tx, c *conversion.Conversion) (pending bool, err error) {
	for _, source := range []string{"tracked_clicks WHERE click_id = @click", "conversions WHERE click_id = @click AND NOT click_pending"} {
		copied := t.Exec(`
			UPDATE conversions SET click_pending = FALSE, (`+clickColumns+`) = (SELECT `+clickColumns+` FROM `+source+` LIMIT 1)
			WHERE id = @id AND EXISTS (SELECT 1 FROM `+source+` )`, sql.Named("click", c.ClickID), sql.Named("id", c.ID))
		if copied.Error != nil || copied.RowsAffected > 0 {
			return false, copied.Error
		}
	}
	return true, nil
}

// SweepClicks forgets the clicks that can no longer be credited, but for those of A/B tests.
func (s *Store) SweepClicks(ctx context.Context, daysOf func(account.WorkspaceID) int) error {
	var workspaces []account.WorkspaceID
	err := s.Read(ctx).Table("workspaces").Where("EXISTS (SELECT 1 FROM tracked_clicks WHERE workspace_id = workspaces.id AND variant = '')").
		Pluck("id", &workspaces).Error
	if err != nil {
		return err
	}
	for _, workspace := range workspaces {
		before := time.Now().AddDate(0, 0, -daysOf(workspace)-conversion.GraceDays)
		old := gorm.Expr("workspace_id = ? AND variant = '' AND at < ?", workspace, db.MillisOf(before))
		if err := s.DeleteInSteps(ctx, "tracked_clicks", "click_id", old); err != nil {
			return err
		}
	}
	return nil
}
