package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"math"
	"slices"

	"gorm.io/gorm"

	"signpost/domain/account"
	"signpost/domain/link"
	"signpost/domain/packed"
	"signpost/domain/stats"
	"signpost/domain/visit"
)

// A block holds one visit or fifty, so a walk reads few at first, and twice as many with each step.
const (
	firstWalkStep   = 32
	longestWalkStep = 1024
)

func (s *Store) blocksOf(ctx context.Context, workspace account.WorkspaceID) *gorm.DB {
	return s.read(ctx).Table("visit_blocks").Where("workspace_id = ?", workspace)
}

func (s *Store) linkBlocksOf(ctx context.Context, workspace account.WorkspaceID, id link.ID) *gorm.DB {
	return s.read(ctx).Table("link_blocks").Where("link_id = ? AND workspace_id = ?", id, workspace)
}

// eachVisit passes on the visits of some blocks until use returns false, and returns how many blocks there were.
// A visit is valid only during the call, in which use must not ask the database.
func (s *Store) eachVisit(query *gorm.DB, use func(*storedVisit) bool) (blocks int, err error) {
	var block sql.RawBytes
	var visits []storedVisit
	var damage error
	more := true
	err = s.scanEach(query.Select("visits"), func() {
		if blocks++; more && damage == nil {
			visits, damage = unpackBlock(visits[:0], block)
			for i := 0; i < len(visits) && more; i++ {
				more = use(&visits[i])
			}
		}
	}, &block)
	return blocks, errors.Join(err, damage)
}

// listedBlocks returns the blocks that rows of link_blocks name, in ascending order. It stops at a row that gives enough.
func (s *Store) listedBlocks(query *gorm.DB, enough int) (ids []int64, err error) {
	var list sql.RawBytes
	err = s.scanEach(query.Select("blocks").Limit(enough), func() {
		if len(ids) < enough {
			ids = append(ids, packed.Unpack[int64](list)...)
		}
	}, &list)
	slices.Sort(ids)
	return ids, err
}

// walkVisits is eachVisit for the visits that pass a filter, oldest first. It ignores the filter's limit.
func (s *Store) walkVisits(ctx context.Context, workspace account.WorkspaceID, filter visit.Filter, use func(*storedVisit) bool) error {
	sieve, err := s.sieveFor(ctx, workspace, filter)
	if err != nil {
		return err
	}
	for step, more := firstWalkStep, true; more && sieve.After < sieve.last; step = min(2*step, longestWalkStep) {
		query := s.blocksOf(ctx, workspace).Where("last_id > ?", sieve.After)
		if filter.LinkID != 0 {
			ids, err := s.listedBlocks(s.linkBlocksOf(ctx, workspace, filter.LinkID).Where("last_id > ?", sieve.After).Order("last_id"), step)
			if ids = slices.DeleteFunc(ids, func(id int64) bool { return id <= int64(sieve.After) }); err != nil || len(ids) == 0 {
				return err
			}
			ids = ids[:min(len(ids), step)]
			query = s.blocksOf(ctx, workspace).Where(s.dialect.in("last_id", ids))
			// Blocks that have expired must not hold the walk in place.
			sieve.reached = visit.ID(ids[len(ids)-1])
		}
		blocks, err := s.eachVisit(query.Order("last_id").Limit(step), func(v *storedVisit) bool {
			sieve.reached = max(sieve.reached, v.id)
			more = !sieve.passes(v) || use(v)
			return more
		})
		if err != nil || filter.LinkID == 0 && blocks < step {
			return err
		}
		sieve.After = sieve.reached
	}
	return nil
}

// visitSieve is a filter in the terms of stored visits.
type visitSieve struct {
	visit.Filter
	// No visit beyond last can pass, and a walk has read up to reached.
	last, reached     visit.ID
	platform, country textID
}

func (s *Store) sieveFor(ctx context.Context, workspace account.WorkspaceID, filter visit.Filter) (visitSieve, error) {
	sieve := visitSieve{Filter: filter, last: math.MaxInt64}
	// A look-up that finds nothing leaves no visit to pass.
	var failures []error
	lookUp := func(wanted bool, query string, argument int64) (found int64) {
		if wanted {
			failures = append(failures, s.read(ctx).Raw("SELECT COALESCE(("+query+"), 0)", argument).Scan(&found).Error)
			if found == 0 {
				sieve.last = 0
			}
		}
		return found
	}
	const textByHash = "SELECT id FROM texts WHERE hash = ?"
	sieve.platform = textID(lookUp(filter.Platform != "", textByHash, text{workspace: workspace, value: string(filter.Platform)}.hash()))
	sieve.country = textID(lookUp(filter.Country != "", textByHash, text{workspace: workspace, value: filter.Country}.hash()))
	first := lookUp(!filter.From.IsZero(), "SELECT MIN(first_id) FROM visit_quarters WHERE start >= ?", startOf(filter.From, stats.Quarter))
	last := lookUp(!filter.To.IsZero(), "SELECT MAX(last_id) FROM visit_quarters WHERE start <= ?", filter.To.Unix())
	sieve.After, sieve.last = max(sieve.After, visit.ID(first-1)), min(sieve.last, cmp.Or(visit.ID(last), sieve.last))
	return sieve, errors.Join(failures...)
}

func (f *visitSieve) passes(v *storedVisit) bool {
	if v.id <= f.After || f.LinkID != 0 && v.link != f.LinkID ||
		f.platform != 0 && v.texts[fieldPlatform] != f.platform || f.country != 0 && v.texts[fieldCountry] != f.country {
		return false
	}
	facts := v.facts()
	return v.at >= millisOf(f.From) && (f.To.IsZero() || v.at < millisOf(f.To)) && (f.Kind == "" || facts.Kind == f.Kind) &&
		(f.Bot == nil || facts.Bot == *f.Bot) && (f.QR == nil || facts.QR == *f.QR)
}
