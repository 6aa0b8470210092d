package split

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"signpost/domain/account"
	"signpost/domain/link"
)

// startOf returns when the newest of the variants was added to the link, or the zero time if it had them all from the start.
// Earlier visitors could not get that variant, so counting them would compare different weeks.
func (s *Service) startOf(ctx context.Context, actor account.Actor, id link.ID, variants []Variant) (time.Time, error) {
	addedAt := map[string]time.Time{}
	// History is newest first, so the oldest edit that names a URL has the last word.
	for after := link.RecordID(0); ; {
		records, err := s.links.History(ctx, actor, id, after, link.MaxPageSize)
		if err != nil {
			return time.Time{}, err
		}
		if len(records) == 0 {
			break
		}
		for _, record := range records {
			if at := slices.IndexFunc(record.Changes, func(c link.Change) bool { return c.Field == "split" }); at >= 0 {
				maps.Copy(addedAt, datedURLs(record.Changes[at].After, record.At))
				maps.Copy(addedAt, datedURLs(record.Changes[at].Before, time.Time{}))
			}
			after = record.ID
		}
	}
	newest := slices.MaxFunc(variants, func(a, b Variant) int { return addedAt[a.URL].Compare(addedAt[b.URL]) })
	return addedAt[newest.URL], nil
}

func datedURLs(encodedSplit json.RawMessage, at time.Time) map[string]time.Time {
	var split []link.Variant
	_ = json.Unmarshal(encodedSplit, &split) // it is empty where the link had no split
	dated := map[string]time.Time{}
	for _, variant := range split {
		dated[variant.URL] = at
	}
	return dated
}
