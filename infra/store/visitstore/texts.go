package visitstore

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"time"

	"signpost/domain/account"
	"signpost/domain/analytics/referrer"
	"signpost/domain/analytics/visit"
	"signpost/infra/store/db"
)

// forever is the last_used of a destination, which roll-ups and expired visits go on naming.
const forever visit.Day = math.MaxInt32

// textKey is a long value that visits repeat. Each workspace has its own copy, which goes when the workspace does.
type textKey struct {
	workspace account.WorkspaceID
	value     string
	// expires is set for a user agent or a referrer, which goes with the last visit that has it.
	expires bool
}

// hash is part of the stored format.
func (k textKey) hash() int64 {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %t %s", k.workspace, k.expires, k.value))
	return int64(binary.LittleEndian.Uint64(sum[:]))
}

// textRow is a row of texts. The empty text has none, and the id 0.
type textRow struct {
	textKey
	id, hash int64
	lastUsed visit.Day
	// referrerSite is worked out once for a batch.
	referrerSite string
}

func (r *textRow) site() string {
	if r.referrerSite == "" {
		r.referrerSite = referrer.Site(r.value)
	}
	return r.referrerSite
}

type visitTexts struct {
	destination, referrer, userAgent *textRow
}

// maxKnownTexts take about 10 MB.
const maxKnownTexts = 250_000

// knownTexts saves looking up the texts that the database has shown to be marked as used today. Those cannot expire.
type knownTexts struct {
	day      visit.Day
	idByHash map[int64]int64
}

// storeTexts returns the rows of each record's texts. It adds those that are new, and marks the rest as used today.
// The caller holds the visits counter.
func (known *knownTexts) storeTexts(t *db.Tx, records []visit.Record) ([]visitTexts, error) {
	today := visit.DayOf(time.Now())
	if known.day != today || len(known.idByHash) > maxKnownTexts {
		*known = knownTexts{day: today, idByHash: map[int64]int64{}}
	}
	byKey, byHash := map[textKey]*textRow{}, map[int64]*textRow{}
	rowOf := func(key textKey) *textRow {
		row := byKey[key]
		if row == nil {
			row = &textRow{textKey: key, hash: key.hash()}
			if byKey[key], row.id = row, known.idByHash[row.hash]; row.id == 0 && key.value != "" {
				byHash[row.hash] = row
			}
		}
		return row
	}
	texts := make([]visitTexts, len(records))
	for i := range records {
		record := &records[i]
		texts[i] = visitTexts{
			destination: rowOf(textKey{record.WorkspaceID, record.Destination, false}),
			referrer:    rowOf(textKey{record.WorkspaceID, record.Referrer, true}),
			userAgent:   rowOf(textKey{record.WorkspaceID, record.UserAgent, true}),
		}
	}

	var hash, id, lastUsed int64
	stored := t.Raw("SELECT hash, id, last_used FROM texts WHERE ?", t.Conn.In("hash", db.NumbersOf(byHash)))
	err := t.Conn.ScanEach(stored, func() {
		if byHash[hash].id, byHash[hash].lastUsed = id, visit.Day(lastUsed); visit.Day(lastUsed) >= today {
			known.idByHash[hash] = id
		}
	}, &hash, &id, &lastUsed)
	if err != nil {
		return nil, err
	}
	return texts, saveTexts(t, byHash, today)
}

func saveTexts(t *db.Tx, byHash map[int64]*textRow, today visit.Day) error {
	var added, changed []*textRow
	for _, row := range byHash {
		if row.id == 0 {
			added = append(added, row)
		}
		if row.lastUsed < today {
			changed = append(changed, row)
		}
	}
	if len(changed) == 0 {
		return nil
	}
	last, err := t.Advance("texts", len(added))
	if err != nil {
		return err
	}
	for i, row := range added {
		row.id = last - int64(i)
	}
	return t.InsertRows(db.Into("texts", len(changed)).
		Number("id", func(i int) int64 { return changed[i].id }).
		Number("workspace_id", func(i int) int64 { return int64(changed[i].workspace) }).
		Number("hash", func(i int) int64 { return changed[i].hash }).
		Number("last_used", func(i int) int64 {
			if changed[i].expires {
				return int64(today)
			}
			return int64(forever)
		}).
		Text("value", func(i int) string { return changed[i].value }).
		Ending("ON CONFLICT (id) DO UPDATE SET last_used = excluded.last_used"))
}
