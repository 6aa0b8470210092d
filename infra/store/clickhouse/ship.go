package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"signpost/domain/analytics/stats"
	"signpost/infra/store/db"
	"signpost/infra/store/visitstore"
)

const (
	batchTimeout = time.Minute
	// shortCatchUp is how many batches a report or retention ships before it gives up, and longCatchUp how many Ship does.
	shortCatchUp = 4
	longCatchUp  = 20
)

var errBehind = errors.New("ClickHouse is behind")

// Ship copies the next rows, and is called again for more.
func (s *Store) Ship(ctx context.Context) error {
	if _, err := s.catchUp(ctx, longCatchUp); !errors.Is(err, errBehind) {
		return err
	}
	return nil
}

func (s *Store) catchUp(ctx context.Context, batches int) (position, error) {
	wanted, err := s.main.LastIDs(ctx)
	if err != nil {
		return position{}, err
	}
	for range batches {
		if at, err := s.shipBatch(ctx, wanted); err != nil || at.reaches(wanted) {
			return at, err
		}
	}
	return position{}, errBehind
}

// shipBatch sends the next rows of each table, unless ClickHouse has those that are wanted.
func (s *Store) shipBatch(ctx context.Context, wanted visitstore.LastIDs) (position, error) {
	if err := s.shipping.Acquire(ctx, 1); err != nil {
		return position{}, err
	}
	defer s.shipping.Release(1)
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	// In this order, what had moved is behind the position, unless it moved to another ClickHouse.
	last, err := s.main.LastIDs(ctx)
	if err != nil {
		return position{}, err
	}
	at, err := s.position(ctx)
	if err != nil || at.reaches(wanted) {
		return at, err
	}
	if last.Moved > at.Visits {
		at.MissingBefore = last.MovedBefore
	}
	err = db.InOrder(
		func() error { return s.shipVisits(ctx, &at, last.Visits) },
		func() error { return s.shipExpiredVisits(ctx, &at, last.ExpiredVisits) },
		func() error { return s.shipConversions(ctx, &at, last.Conversions) },
		func() error { return s.savePosition(ctx, at) },
	)
	return at, err
}

// batchEnd returns the id at which the batch after an id ends.
func (s *Store) batchEnd(ctx context.Context, table string, after, last int64) (end int64, err error) {
	err = s.main.Read(ctx).Raw("SELECT COALESCE((SELECT id FROM "+table+" WHERE id > ? ORDER BY id LIMIT 1 OFFSET ?), ?)",
		after, s.BatchSize-1, last).Scan(&end).Error
	return max(after, min(end, last)), err
}

// Neither list has a customer's or a click's id, a user agent or a referrer's URL.
var (
	dimensions        = strings.Join(visitstore.DimensionColumns(), ", ")
	visitColumns      = "workspace_id, link_id, visitor, new_on_link, new_in_workspace, kind, bot, " + dimensions
	conversionColumns = "id, workspace_id, link_id, at, type, amount, currency, click_pending, " + dimensions
)

// shipVisits also sends again the earlier visits that these may have shown to be suspect, and their conversions.
func (s *Store) shipVisits(ctx context.Context, at *position, last int64) error {
	after := at.Visits
	end, err := s.batchEnd(ctx, "visits", after, last)
	if at.Visits = end; err != nil || end == after {
		return err
	}
	err = s.copyRows(ctx, "conversions", conversionColumns, s.main.Read(ctx).Raw("SELECT "+conversionColumns+` FROM conversions
		WHERE click_id IN (SELECT click_id FROM visits WHERE id > ? AND id <= ? AND suspect <> '' AND click_id <> '')`,
		after-visitstore.MayBecomeSuspect, end))
	if err != nil {
		return err
	}
	return s.copyVisits(ctx, gorm.Expr("id > ? AND id <= ? AND (id > ? OR suspect <> '')", after-visitstore.MayBecomeSuspect, end, after))
}

func (s *Store) copyVisits(ctx context.Context, which clause.Expr) error {
	return s.copyRows(ctx, "visits", "id, at, visits, "+visitColumns, s.main.Read(ctx).Raw(
		"SELECT id, at - at % ?, 1, "+visitColumns+" FROM visits WHERE ?", stats.Quarter.Milliseconds(), which))
}

// shipExpiredVisits sends those that expired without ClickHouse. Each has the key that it had as a visit.
func (s *Store) shipExpiredVisits(ctx context.Context, at *position, last int64) error {
	after := at.ExpiredVisits
	end, err := s.batchEnd(ctx, "expired_visits", after, last)
	if at.ExpiredVisits = end; err != nil || end == after {
		return err
	}
	columns := "at, visits, only_for, " + visitColumns
	return s.copyRows(ctx, "visits", "id, count_id, "+columns, s.main.Read(ctx).Raw(
		"SELECT visit_id, CASE WHEN visit_id = 0 THEN id ELSE 0 END, "+columns+" FROM expired_visits WHERE id > ? AND id <= ?", after, end))
}

// shipConversions also sends again those whose click has been stored since.
func (s *Store) shipConversions(ctx context.Context, at *position, last int64) error {
	after := at.Conversions
	end, err := s.batchEnd(ctx, "conversions", after, last)
	if at.Conversions = end; err != nil || end == after && len(at.Pending) == 0 {
		return err
	}
	isNew, wasPending := gorm.Expr("id > ? AND id <= ?", after, end), s.main.In("id", at.Pending)
	// The pending ids are read before the rows. If a click is stored in between, its conversion is then sent twice,
	// which is harmless. In the other order it would never be sent with its click.
	var pending []int64
	err = s.main.Read(ctx).Raw("SELECT id FROM conversions WHERE click_pending AND ? UNION ALL SELECT id FROM conversions WHERE click_pending AND ?",
		isNew, wasPending).Scan(&pending).Error
	if err != nil {
		return err
	}
	slices.Sort(pending)
	at.Pending = pending
	return s.copyRows(ctx, "conversions", conversionColumns, s.main.Read(ctx).Raw(
		fmt.Sprintf("SELECT %[1]s FROM conversions WHERE ? UNION ALL SELECT %[1]s FROM conversions WHERE NOT click_pending AND ?", conversionColumns),
		isNew, wasPending))
}

// copyRows inserts what a query on the main database selects.
func (s *Store) copyRows(ctx context.Context, table, columns string, query *gorm.DB) error {
	rows, err := readTSV(s.main, query, columns)
	if err != nil {
		return err
	}
	return s.client.insert(ctx, table, columns, "TabSeparated", rows)
}
