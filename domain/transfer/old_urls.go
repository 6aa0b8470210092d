package transfer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"signpost/domain/base/plaintext"
	"signpost/domain/base/weburl"
	"signpost/domain/domains"
	"signpost/domain/link"
	"signpost/domain/link/key"
)

const maxBrokenKept = 20

// OldURLs says what the short URLs of a file lead to. A row with no key has none.
type OldURLs struct {
	Checked int       `json:"checked"`
	Working int       `json:"working" doc:"Those that lead where the file said."`
	Moved   int       `json:"moved" doc:"Those of working that do so on another domain than the file named."`
	Broken  []Failure `json:"broken,omitempty" doc:"The first 20 that do not work although their rows did not fail."`
}

// Target is where a key leads.
type Target struct {
	Key      key.Key
	URL      string
	Disabled bool
}

// oldURL is a short URL of the file, on the domain where its row was put.
type oldURL struct {
	row           int
	domain        *domains.Domain
	path, url     string
	moved, failed bool
}

func (b *batch) oldURLs() (found []oldURL) {
	for _, i := range b.items {
		if i.address.Key == "" {
			continue
		}
		found = append(found, oldURL{
			row: i.row, domain: i.domain, path: plaintext.Storable(i.address.Key), url: i.url,
			moved: i.move.From != "", failed: i.err != nil || i.entry.Err != nil,
		})
	}
	return found
}

// check reads back from the store what a visitor of each old URL would get, matching its path as a click does.
func (j *job) checkOldURLs(ctx context.Context, all []oldURL, result *OldURLs) error {
	for some := range slices.Chunk(all, batchItems) {
		var slots []link.Slot
		for _, old := range some {
			slots = append(slots, link.SlotOf(old.domain.ID, old.path))
			if revealed, ok := strings.CutSuffix(old.path, "+"); ok {
				slots = append(slots, link.SlotOf(old.domain.ID, revealed))
			}
		}
		targets, err := j.store.TargetsInSlots(ctx, slots)
		if err != nil {
			return err
		}
		for _, old := range some {
			result.count(old, old.problem(targets))
		}
	}
	return nil
}

// problem says what is wrong with the old URL, or returns "".
func (o oldURL) problem(targets map[link.Slot][]Target) string {
	find := func(path string) *Target {
		inSlot := targets[link.SlotOf(o.domain.ID, path)]
		keys := make([]key.Key, len(inSlot))
		for i := range inSlot {
			keys[i] = inSlot[i].Key
		}
		if i := key.Match(path, keys); i >= 0 {
			return &inSlot[i]
		}
		return nil
	}
	revealed, endsInPlus := strings.CutSuffix(o.path, "+")
	switch target := find(o.path); {
	case endsInPlus && find(revealed) != nil:
		return fmt.Sprintf("shows where %q leads, since it is that key with a plus", revealed)
	case target == nil:
		return "leads nowhere"
	case target.Disabled:
		return "has been disabled by the operator"
	case target.URL == o.url:
	default:
		if cleaned, _ := weburl.Clean(o.url); target.URL != cleaned { // an invalid URL equals no target
			return "leads somewhere else"
		}
	}
	return ""
}

func (u *OldURLs) count(old oldURL, problem string) {
	u.Checked++
	switch {
	case problem == "" && old.moved:
		u.Working, u.Moved = u.Working+1, u.Moved+1
	case problem == "":
		u.Working++
	case !old.failed && len(u.Broken) < maxBrokenKept:
		u.Broken = append(u.Broken, Failure{Row: old.row, Reason: old.domain.ShortURL(old.path) + " " + problem})
	}
}
