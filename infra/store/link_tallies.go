package store

import (
	"context"
	"database/sql"
	"time"

	"gorm.io/gorm"

	"signpost/domain/account"
	"signpost/domain/stats"
)

const (
	// maxGatheredLinks bounds a tally, and how long the drainer waits for one. A period with more is read link by link.
	maxGatheredLinks = 20_000
	// periodsPerGathering lets many small workspaces share a transaction.
	periodsPerGathering = 200
)

// linkTallyRow spares a workspace's breakdown by link or by destination a roll-up for each link and period.
// Kept up by each batch, it would be rewritten whole many times a second.
type linkTallyRow struct {
	WorkspaceID account.WorkspaceID
	Span, Start int64
}

// reopenLinkTallies marks the periods that a batch has added to as still to be gathered.
func (t *tx) reopenLinkTallies(sums rollups) error {
	var keys []rollupKey
	for key := range sums {
		if key.subject == wholeWorkspace(key.workspace) {
			keys = append(keys, key)
		}
	}
	return t.insert(into("link_tallies", len(keys)).
		number("workspace_id", func(i int) int64 { return int64(keys[i].workspace) }).
		number("span", func(i int) int64 { return keys[i].span }).
		number("start", func(i int) int64 { return keys[i].start }).
		ending("ON CONFLICT (workspace_id, span, start) DO UPDATE SET tally = NULL WHERE link_tallies.tally IS NOT NULL"))
}

func (s *Store) gatherLinkTallies(ctx context.Context, now time.Time) error {
	for {
		var ended []linkTallyRow
		err := s.read(ctx).Table("link_tallies").Where("tally IS NULL AND start + span < ?", now.Unix()).Limit(periodsPerGathering).Find(&ended).Error
		if err != nil || len(ended) == 0 {
			return err
		}
		if err := s.write(ctx, func(t *tx) error { return t.gather(ended) }); err != nil {
			return err
		}
	}
}

// gather leaves the later periods for another call once it has read maxGatheredLinks roll-ups.
func (t *tx) gather(periods []linkTallyRow) error {
	if _, err := t.advance("visits", 0); err != nil {
		return err
	}
	for read := 0; len(periods) > 0 && read < maxGatheredLinks; periods = periods[1:] {
		of, sums := periods[0], tally{}
		query := t.store.linkRollups(t.DB, of.WorkspaceID, of.Span, []int64{of.Start}).Limit(maxGatheredLinks + 1)
		links, err := t.store.addRollups(sums, query, fieldLink, fieldDestination)
		if err != nil {
			return err
		}
		if read += links; links > maxGatheredLinks {
			clear(sums)
		}
		err = t.Exec("UPDATE link_tallies SET tally = ? WHERE workspace_id = ? AND span = ? AND start = ?", sums.encode(), of.WorkspaceID, of.Span, of.Start).Error
		if err != nil {
			return err
		}
	}
	return nil
}

// linkRollups selects the roll-ups of each link of a workspace, for periods of one span.
func (s *Store) linkRollups(db *gorm.DB, workspace account.WorkspaceID, span int64, starts []int64) *gorm.DB {
	return db.Table("rollups").Where("workspace_id = ? AND span = ? AND subject > 0", workspace, span).Where(s.dialect.in("start", starts))
}

// addLinkTallies adds one field of a stretch's tallies to sums, and returns the starts of the periods that have none.
func (s *Store) addLinkTallies(ctx context.Context, sums tally, workspace account.WorkspaceID, stretch stats.Stretch, wanted field) (ungathered []int64, err error) {
	var start int64
	var encoded sql.RawBytes
	err = s.scanEach(within(s.read(ctx).Table("link_tallies"), stretch).Where("workspace_id = ?", workspace).Select("start, tally"), func() {
		// A tally is empty until it is gathered, and for a period with too many links. One with no clicks is read again in vain.
		if sums.addField(encoded, wanted) == 0 {
			ungathered = append(ungathered, start)
		}
	}, &start, &encoded)
	return ungathered, err
}
