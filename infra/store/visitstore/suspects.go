package visitstore

import (
	"math"
	"time"

	"gorm.io/gorm"

	"signpost/domain/analytics/visit"
	"signpost/infra/store/db"
)

// burstLookBack is how many stored visits are searched for the start of a burst. That covers visit.BurstWindow up to
// 400 visits a second; above that, a scanner's clicks come so close together that they mostly share a batch.
const burstLookBack = 2000

// markSuspects returns why each record looks like a mail scanner's, or "", and marks the stored clicks of the same bursts.
// It reads the table, so it also sees the clicks that other replicas answered.
func markSuspects(t *db.Tx, first visit.ID, records []visit.Record) ([]string, error) {
	clicks, earliest := make([]visit.Click, 0, len(records)), int64(math.MaxInt64)
	for i := range records {
		if r := &records[i]; r.IsClick() {
			clicks = append(clicks, visit.Click{
				ID: first + visit.ID(i), WorkspaceID: r.WorkspaceID, Visitor: int64(r.Visitor), At: r.At.UnixMilli(),
				Address: visit.Address{LinkID: r.LinkID, Params: r.Params},
			})
			earliest = min(earliest, r.At.UnixMilli())
		}
	}
	var c visit.Click
	recent := t.Raw("SELECT id, workspace_id, link_id, params, visitor, at FROM visits WHERE id >= ? AND at >= ? AND visitor IS NOT NULL",
		first-burstLookBack, earliest-visit.BurstWindow.Milliseconds())
	err := t.Conn.ScanEach(recent, func() { clicks = append(clicks, c) },
		(*int64)(&c.ID), (*int64)(&c.WorkspaceID), (*int64)(&c.LinkID), (*string)(&c.Params), &c.Visitor, &c.At)
	if err != nil {
		return nil, err
	}

	reasons := make([]string, len(records))
	var stored []visit.ID
	for _, id := range visit.InBursts(clicks) {
		if id >= first {
			reasons[id-first] = visit.Burst
		} else {
			stored = append(stored, id)
		}
	}
	if len(stored) == 0 {
		return reasons, nil
	}
	return reasons, markStored(t, stored)
}

// lastSettled returns the id up to which a day's clicks can no longer turn out to be the start of a burst.
// A roll-up stops there, since it would miss the mark. The second window allows for clicks that are still in a journal.
func lastSettled(q *gorm.DB, d day) (id visit.ID, err error) {
	err = q.Raw("SELECT COALESCE(MIN(id) - 1, ?) FROM visits WHERE id > ? AND id <= ? AND workspace_id + 0 = ? AND day = ? AND at > ?",
		d.LastID, d.LastID-burstLookBack, d.LastID, d.WorkspaceID, d.Day, time.Now().Add(-2*visit.BurstWindow).UnixMilli()).Row().Scan(&id)
	return id, err
}

// markStored also reaches the copies of the clicks' dimensions.
func markStored(t *db.Tx, ids []visit.ID) error {
	unmarked := gorm.Expr("suspect = '' AND ?", db.Among(t.Conn, "id", ids))
	for _, table := range []string{"tracked_clicks", "conversions"} {
		err := t.Exec("UPDATE "+table+" SET suspect = ? WHERE click_id IN (SELECT click_id FROM visits WHERE ? AND click_id <> '')",
			visit.Burst, unmarked).Error
		if err != nil {
			return err
		}
	}
	return t.Exec("UPDATE visits SET suspect = ? WHERE ?", visit.Burst, unmarked).Error
}
