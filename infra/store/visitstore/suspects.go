package visitstore

import (
	"math"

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
				ID: first + visit.ID(i), WorkspaceID: r.WorkspaceID, LinkID: r.LinkID, Visitor: int64(r.Visitor), At: r.At.UnixMilli(),
			})
			earliest = min(earliest, r.At.UnixMilli())
		}
	}
	var c visit.Click
	recent := t.Raw("SELECT id, workspace_id, link_id, visitor, at FROM visits WHERE id >= ? AND at >= ? AND visitor IS NOT NULL",
		first-burstLookBack, earliest-visit.BurstWindow.Milliseconds())
	err := t.Conn.ScanEach(recent, func() { clicks = append(clicks, c) },
		(*int64)(&c.ID), (*int64)(&c.WorkspaceID), (*int64)(&c.LinkID), &c.Visitor, &c.At)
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
	return reasons, t.Exec("UPDATE visits SET suspect = ? WHERE suspect = '' AND ?", visit.Burst, db.Among(t.Conn, "id", stored)).Error
}
