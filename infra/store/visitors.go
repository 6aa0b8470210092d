package store

import (
	"signpost/domain/visit"
)

// visitorMark is a row of visitors: one person, one subject, one day.
type visitorMark struct {
	day  visit.Day
	mark int64
}

func markOf(record *visit.Record, of subject) visitorMark {
	const spread = 0x9e3779b97f4a7c15 // odd, so that no two subjects give one visitor the same mark
	return visitorMark{day: visit.DayOf(record.At), mark: int64(record.Visitor + uint64(of)*spread)}
}

// newVisitors returns a roll-up's key for each person whom that link or workspace sees for the first time that day.
func (t *tx) newVisitors(records []visit.Record, memory *ingestMemory) (newcomers []rollupKey, err error) {
	candidates := map[visit.Day]map[int64]rollupKey{}
	for i := range records {
		record := &records[i]
		if !record.IsClick() {
			continue
		}
		for _, of := range [...]subject{subject(record.LinkID), wholeWorkspace(record.WorkspaceID)} {
			seen := markOf(record, of)
			if _, known := memory.visitors[seen]; known {
				continue
			}
			memory.visitors[seen] = struct{}{}
			if candidates[seen.day] == nil {
				candidates[seen.day] = map[int64]rollupKey{}
			}
			candidates[seen.day][seen.mark] = quarterKey(record, of)
		}
	}
	for day, keys := range candidates {
		marks := numbersOf(keys)
		added, err := t.insertReturning(into("visitors", len(marks)).
			number("day", func(int) int64 { return int64(day) }).
			number("mark", func(i int) int64 { return marks[i] }).
			ending("ON CONFLICT DO NOTHING RETURNING mark"))
		if err != nil {
			return nil, err
		}
		for _, mark := range added {
			newcomers = append(newcomers, keys[mark])
		}
	}
	return newcomers, nil
}
