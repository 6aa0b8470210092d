package store

import (
	"cmp"
	"database/sql"
	"maps"
	"slices"
	"time"

	"signpost/domain/account"
	"signpost/domain/stats"
	"signpost/domain/visit"
)

// subject is what a roll-up counts: a link's id, or minus a workspace's id for all of its links.
type subject int64

func wholeWorkspace(workspace account.WorkspaceID) subject {
	return subject(-workspace)
}

// period is a quarter of an hour or a UTC day, in seconds.
type period struct {
	span, start int64
}

func startOf(at time.Time, span time.Duration) int64 {
	seconds := at.Unix()
	return seconds - seconds%int64(span/time.Second)
}

func periodOf(at time.Time, span time.Duration) period {
	return period{span: int64(span / time.Second), start: startOf(at, span)}
}

type rollupKey struct {
	workspace account.WorkspaceID
	period
	subject subject
}

type rollup struct {
	stats.Counts
	tally tally
}

type rollups map[rollupKey]*rollup

func (r rollups) at(key rollupKey) *rollup {
	found := r[key]
	if found == nil {
		found = &rollup{tally: tally{}}
		r[key] = found
	}
	return found
}

// rollUp adds a batch to the roll-ups of each link and workspace, by quarter of an hour and by day.
// The visits counter is held, so reading a row and writing it back loses nothing.
func (t *tx) rollUp(records []visit.Record, texts []visitTexts, memory *ingestMemory) error {
	sums := sumByLinkAndQuarter(records, texts)
	sums.addWorkspaces()
	newcomers, err := t.newVisitors(records, memory)
	if err != nil {
		return err
	}
	for _, key := range newcomers {
		sums.at(key).Visitors++
	}
	sums.addDays()
	if err := t.addStored(sums); err != nil {
		return err
	}
	return inOrder(func() error { return t.saveRollups(sums) }, func() error { return t.reopenLinkTallies(sums) })
}

func quarterKey(record *visit.Record, of subject) rollupKey {
	return rollupKey{workspace: record.WorkspaceID, period: periodOf(record.At, stats.Quarter), subject: of}
}

func sumByLinkAndQuarter(records []visit.Record, texts []visitTexts) rollups {
	sums := rollups{}
	for i := range records {
		record := &records[i]
		sum := sums.at(quarterKey(record, subject(record.LinkID)))
		sum.Count(&record.Facts)
		if !record.IsClick() {
			continue
		}
		for field := range fieldUserAgent {
			if id := texts[i][field]; id != 0 {
				sum.tally.add(keyOf(field, id), 1)
			}
		}
	}
	return sums
}

// addWorkspaces leaves destinations out, since a workspace has as many as it has links. Link tallies hold them.
func (r rollups) addWorkspaces() {
	for _, key := range slices.Collect(maps.Keys(r)) {
		part := r[key]
		key.subject = wholeWorkspace(key.workspace)
		r.at(key).add(part, fieldDestination)
	}
}

func (r rollups) addDays() {
	const noField = fieldCount
	for _, key := range slices.Collect(maps.Keys(r)) {
		part := r[key]
		key.period = periodOf(time.Unix(key.start, 0), stats.WholeDay)
		r.at(key).add(part, noField)
	}
}

func (r *rollup) add(part *rollup, except field) {
	r.Add(part.Counts)
	for key, clicks := range part.tally {
		if key.field() != except {
			r.tally.add(key, clicks)
		}
	}
}

// addStored adds what each roll-up already holds.
func (t *tx) addStored(sums rollups) error {
	subjects := map[period][]int64{}
	for key := range sums {
		subjects[key.period] = append(subjects[key.period], int64(key.subject))
	}
	for period, ids := range subjects {
		key := rollupKey{period: period}
		var stored stats.Counts
		var encoded sql.RawBytes
		query := t.Table("rollups").Select("workspace_id, subject, tally, "+countColumns).
			Where("span = ? AND start = ?", period.span, period.start).Where(t.store.dialect.in("subject", ids))
		err := t.store.scanEach(query, func() {
			sum, added := sums[key], sums[key].tally
			sum.Add(stored)
			sum.tally = maps.Collect(decodeTally(encoded))
			for key, clicks := range added {
				sum.tally.add(key, clicks)
			}
		}, append([]any{&key.workspace, &key.subject, &encoded}, countVariables(&stored)...)...)
		if err != nil {
			return err
		}
	}
	return nil
}

const countColumns = "clicks, visitors, scans, bots, opens, installs"

// countVariables are the places that countColumns are scanned into.
func countVariables(c *stats.Counts) []any {
	return []any{&c.Clicks, &c.Visitors, &c.Scans, &c.Bots, &c.Opens, &c.Installs}
}

func (t *tx) saveRollups(sums rollups) error {
	keys := slices.SortedFunc(maps.Keys(sums), func(a, b rollupKey) int {
		return cmp.Or(cmp.Compare(a.workspace, b.workspace), cmp.Compare(a.span, b.span), cmp.Compare(a.start, b.start), cmp.Compare(a.subject, b.subject))
	})
	rows := make([]*rollup, len(keys))
	for i, key := range keys {
		rows[i] = sums[key]
	}
	return t.insert(into("rollups", len(keys)).
		number("workspace_id", func(i int) int64 { return int64(keys[i].workspace) }).
		number("span", func(i int) int64 { return keys[i].span }).
		number("start", func(i int) int64 { return keys[i].start }).
		number("subject", func(i int) int64 { return int64(keys[i].subject) }).
		number("clicks", func(i int) int64 { return rows[i].Clicks }).
		number("visitors", func(i int) int64 { return rows[i].Visitors }).
		number("scans", func(i int) int64 { return rows[i].Scans }).
		number("bots", func(i int) int64 { return rows[i].Bots }).
		number("opens", func(i int) int64 { return rows[i].Opens }).
		number("installs", func(i int) int64 { return rows[i].Installs }).
		bytes("tally", func(i int) []byte { return rows[i].tally.encode() }).
		ending(`ON CONFLICT (workspace_id, span, start, subject) DO UPDATE SET
			clicks = excluded.clicks, visitors = excluded.visitors, scans = excluded.scans, bots = excluded.bots,
			opens = excluded.opens, installs = excluded.installs, tally = excluded.tally`))
}
