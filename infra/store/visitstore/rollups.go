package visitstore

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"signpost/domain/analytics/stats"
	"signpost/domain/analytics/visit"
	"signpost/domain/link"
	"signpost/infra/store/db"
)

const (
	// visitsPerRollUp bounds how long one step keeps SQLite's other writers waiting.
	visitsPerRollUp = 10_000
	// RolledUpLinkClicks is where a link gets roll-ups of its own. Below it, reading its visits is as fast,
	// and most links never get there.
	RolledUpLinkClicks = 2000
	// linksPerRollUp bounds the links whose earlier visits one step takes on.
	linksPerRollUp = 5

	day = 24 * time.Hour
)

// periodsOf returns the periods for which a dimension is rolled up, longest first. An hour of one link, or of
// a dimension with a value for each link, would take nearly as many rows as it has visits.
func periodsOf(by stats.Definition, ofLinks bool) []time.Duration {
	switch {
	case ofLinks:
		return []time.Duration{day}
	case isID(by):
		return []time.Duration{7 * day, day}
	}
	return []time.Duration{7 * day, day, time.Hour}
}

// RollUp implements stats.RollUpStore. A late visit needs no care: it has a later id, and is added to its own period.
func (s *Store) RollUp(ctx context.Context) (more bool, err error) {
	waiting, err := db.Exists(s.Read(ctx).Table("visits").Where("id > (SELECT value FROM counters WHERE name = 'rollups')"))
	if err != nil || !waiting {
		return false, err
	}
	err = s.Write(ctx, func(t *db.Tx) (err error) {
		more, err = rollUpNext(t)
		return err
	})
	return more && err == nil, err
}

func rollUpNext(t *db.Tx) (more bool, err error) {
	done, err := t.Advance("rollups", 0)
	if err != nil {
		return false, err
	}
	var last visit.ID
	var count int
	err = t.Raw("SELECT COALESCE(MAX(id), 0), COUNT(*) FROM (SELECT id FROM visits WHERE id > ? ORDER BY id LIMIT ?) AS step",
		done, visitsPerRollUp).Row().Scan(&last, &count)
	if err != nil || count == 0 {
		return false, err
	}
	step := gorm.Expr("id > ? AND id <= ?", done, last)
	return count == visitsPerRollUp, db.InOrder(
		func() error { return addBusyLinks(t, step, visit.ID(done)) },
		func() error { return addToRollUps(t, storedVisits, false, step) },
		func() error {
			return addToRollUps(t, storedVisits, true, gorm.Expr("? AND link_id + 0 IN (SELECT link_id FROM rolled_up_links)", step))
		},
		func() error { return t.Exec("UPDATE counters SET value = ? WHERE name = 'rollups'", last).Error },
	)
}

// addBusyLinks gives roll-ups to some of a step's links that have come to need them, with their visits up to done.
func addBusyLinks(t *db.Tx, step clause.Expr, done visit.ID) error {
	var ids []link.ID
	err := t.Raw(`
		INSERT INTO rolled_up_links (link_id)
		SELECT link_id FROM link_counts c WHERE link_id IN (SELECT link_id FROM visits WHERE ?) AND clicks >= ?
			AND NOT EXISTS (SELECT 1 FROM rolled_up_links r WHERE r.link_id = c.link_id)
		ORDER BY clicks DESC LIMIT ? RETURNING link_id`, step, RolledUpLinkClicks, linksPerRollUp).Scan(&ids).Error
	if err != nil || len(ids) == 0 {
		return err
	}
	if err := addToRollUps(t, expiredVisits, true, gorm.Expr("link_id IN ?", ids)); err != nil {
		return err
	}
	return addToRollUps(t, storedVisits, true, gorm.Expr("link_id IN ? AND id <= ?", ids, done))
}

// addToRollUps adds some rows of a source to the roll-ups of their workspaces, or of their links.
func addToRollUps(t *db.Tx, from source, ofLinks bool, where clause.Expr) error {
	keys, linkID, newVisitor := []string{"workspace_id"}, "0", "new_in_workspace"
	if ofLinks {
		keys, linkID, newVisitor = []string{"workspace_id", "link_id"}, "link_id", "new_on_link"
	}
	var sums []string
	for column := range strings.SplitSeq(totalColumns, ", ") {
		sums = append(sums, fmt.Sprintf("%[1]s = rollup_totals.%[1]s + excluded.%[1]s", column))
	}
	// SQLite needs a WHERE before ON CONFLICT, to tell it from a join's ON.
	err := t.Exec(`
		INSERT INTO rollup_totals (workspace_id, link_id, start, `+totalColumns+`)
		SELECT workspace_id, `+linkID+`, start, `+totalColumns+` FROM (?) AS counted WHERE TRUE
		ON CONFLICT (workspace_id, link_id, start) DO UPDATE SET `+strings.Join(sums, ", "), from.totals(keys, newVisitor, where)).Error

	for _, by := range stats.Definitions {
		if err != nil || by.Column == "" {
			continue
		}
		// The visits are grouped once, by the shortest period, and the longer ones are made from that.
		periods := periodsOf(by, ofLinks)
		var hours []string
		for _, period := range periods {
			hours = append(hours, fmt.Sprintf("SELECT %d AS hours", period/time.Hour))
		}
		const start = "start - start % (hours * 3600000)"
		err = t.Exec(`
			INSERT INTO rollup_clicks (workspace_id, link_id, dimension, hours, start, value_id, value, clicks)
			SELECT workspace_id, `+linkID+`, '`+string(by.Name)+`', hours, `+start+`, value_id, value, SUM(clicks)
			FROM (?) AS counted, (`+strings.Join(hours, " UNION ALL ")+`) AS periods
			GROUP BY `+strings.Join(keys, ", ")+`, hours, `+start+`, value_id, value
			ON CONFLICT (workspace_id, link_id, dimension, hours, start, value_id, value)
			DO UPDATE SET clicks = rollup_clicks.clicks + excluded.clicks`,
			from.clicks(append(slices.Clone(keys), startOf("at", periods[len(periods)-1])+" AS start"), by, where)).Error
	}
	return err
}
