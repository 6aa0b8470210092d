package linkstore

import (
	"context"
	"math/bits"
	"slices"

	"signpost/domain/account"
	"signpost/domain/link"
)

const (
	// slicesPerRead is how many more slices a segment gets read before the sieve looks at what is left of it.
	slicesPerRead = 12
	// fewCandidates are cheaper to read than further slices.
	fewCandidates = 2
)

// sieve proposes the links that may match one query, from the search index.
type sieve struct {
	store     *Store
	workspace account.WorkspaceID
	reach     searchReach
	features  []feature
	sifted    map[segment]*bitmap
	// stride is how many segments pass between two tries to skip some, and untilSkip how many of them are left.
	stride, untilSkip int
}

func (s *Store) newSieve(ctx context.Context, query *link.Query) (*sieve, error) {
	reach, err := s.searchReach(ctx)
	return &sieve{store: s, workspace: query.WorkspaceID, reach: reach, features: queryFeatures(query), sifted: map[segment]*bitmap{}}, err
}

// next returns up to count candidates beyond a link, going up or down by step. Going down from 0 starts at the newest.
func (v *sieve) next(ctx context.Context, after, step link.ID, count int) (ids []link.ID, err error) {
	if step < 0 && (after == 0 || after > v.reach.Last) {
		after = v.reach.Last + 1
	}
	for id := after + step; id > 0 && id <= v.reach.Last && len(ids) < count; {
		if id, err = v.skip(ctx, id, step); err != nil || id == 0 {
			return ids, err
		}
		within := segmentOf(id)
		candidates, err := v.sift(ctx, within)
		if err != nil {
			return nil, err
		}
		for ; id > 0 && segmentOf(id) == within && len(ids) < count; id += step {
			if candidates.has(id) {
				ids = append(ids, id)
			}
		}
	}
	return ids, nil
}

// skip passes over other workspaces' links, from one id to the workspace's nearest, or to 0 if it has no more.
// Each try that gains no segment doubles the way to the next, so a workspace that is in all of them pays little.
func (v *sieve) skip(ctx context.Context, from, step link.ID) (nearest link.ID, err error) {
	if v.untilSkip > 0 {
		v.untilSkip--
		return from, nil
	}
	pick, beyond := "MIN(id)", "id >= ?"
	if step == downwards {
		pick, beyond = "MAX(id)", "id <= ?"
	}
	shelf := "SELECT " + pick + " AS id FROM links WHERE workspace_id = ? AND NOT deleted AND " + beyond + " AND archived = "
	err = v.store.Read(ctx).Raw("SELECT COALESCE("+pick+", 0) FROM ("+shelf+"FALSE UNION ALL "+shelf+"TRUE) AS shelves",
		v.workspace, from, v.workspace, from).Scan(&nearest).Error
	if segmentOf(nearest) == segmentOf(from) {
		v.stride = 2*v.stride + 1
	} else {
		v.stride = 0
	}
	v.untilSkip = v.stride
	return nearest, err
}

// keep returns those of ids that are candidates.
func (v *sieve) keep(ctx context.Context, ids []link.ID) (kept []link.ID, err error) {
	for _, id := range ids {
		candidates, err := v.sift(ctx, segmentOf(id))
		if err != nil {
			return nil, err
		}
		if candidates.has(id) {
			kept = append(kept, id)
		}
	}
	return kept, nil
}

// sift returns a segment's candidates: those that the index proposes, and all that it does not know yet.
func (v *sieve) sift(ctx context.Context, within segment) (*bitmap, error) {
	if known, ok := v.sifted[within]; ok {
		return known, nil
	}
	candidates, err := v.intersect(ctx, within)
	end := (within + 1).first()
	for id := max(within.first(), v.reach.Indexed+1); id < end && id <= v.reach.Last; id++ {
		candidates.set(id)
	}
	from, _ := slices.BinarySearch(v.reach.edited, within.first())
	to, _ := slices.BinarySearch(v.reach.edited, end)
	for _, id := range v.reach.edited[from:to] {
		candidates.set(id)
	}
	v.sifted[within] = candidates
	return candidates, err
}

func (v *sieve) intersect(ctx context.Context, within segment) (*bitmap, error) {
	left := (*bitmap)(slices.Repeat([]byte{0xff}, sliceBytes))
	for features := range slices.Chunk(v.features, slicesPerRead) {
		ids := make([]int64, len(features))
		for i, f := range features {
			ids[i] = within.slice(f)
		}
		slices.Sort(ids)
		ids = slices.Compact(ids)
		missing := len(ids)
		err := v.store.eachSlice(v.store.Read(ctx), ids, func(_ int64, stored *bitmap) {
			missing--
			for i := range left {
				left[i] &= stored[i]
			}
		})
		if err != nil || missing > 0 {
			return new(bitmap), err
		}
		if left.count() <= fewCandidates {
			break
		}
	}
	return left, nil
}

func (b *bitmap) count() (count int) {
	for _, eight := range b {
		count += bits.OnesCount8(eight)
	}
	return count
}
