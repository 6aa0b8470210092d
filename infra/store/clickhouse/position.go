package clickhouse

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"signpost/infra/store/db"
	"signpost/infra/store/visitstore"
)

var errOtherDatabase = errors.New("ClickHouse holds the visits of another Signpost database, or of this one before it was restored or rewound. " +
	"After a restore, run signpost clickhouse adopt; otherwise name a database of its own in SIGNPOST_CLICKHOUSE_URL")

// position says up to which ids ClickHouse has every row. It is kept there and written after the rows, so it is true
// after a crash, whichever replica wrote last, and in a ClickHouse that is new.
type position struct {
	DatabaseID string `json:"database_id"`
	// Lineage is the same for a database and those restored from it.
	Lineage       string `json:"lineage"`
	Visits        int64  `json:"visits"`
	ExpiredVisits int64  `json:"expired_visits"`
	Conversions   int64  `json:"conversions"`
	// Pending are the conversions that were shipped before their click was stored.
	Pending []int64 `json:"pending,omitempty"`
	// MissingBefore is set where earlier visits had moved to some other ClickHouse.
	MissingBefore db.Millis `json:"missing_before"`
}

const positionColumns = "database_id, lineage, visits, expired_visits, conversions, pending, missing_before"

func (p position) reaches(last visitstore.LastIDs) bool {
	return p.Visits >= last.Visits && p.ExpiredVisits >= last.ExpiredVisits && p.Conversions >= last.Conversions
}

func (s *Store) firstPosition() position {
	instance := s.main.Instance()
	return position{DatabaseID: instance.DatabaseID, Lineage: fmt.Sprintf("%x", sha256.Sum256(instance.SplitKey))}
}

// refuseIfRewound notices a database that has lost rows that were shipped, as after a failover, and will give their ids out again.
// It leaves a position under another id, so that the refusal outlasts the counters' catching up.
func (s *Store) refuseIfRewound(ctx context.Context, at position) error {
	last, err := s.main.LastIDs(ctx)
	if err != nil || at.Visits <= last.Visits {
		return err
	}
	at.DatabaseID = "before " + at.DatabaseID + " was rewound"
	return cmp.Or(s.savePosition(ctx, at), errOtherDatabase)
}

// storedPositions creates the schema if that is missing, and otherwise brings it up to date.
func (s *Store) storedPositions(ctx context.Context) ([]position, error) {
	stored, err := selectRows[position](ctx, s.client, "SELECT "+positionColumns+" FROM positions FINAL")
	if errors.Is(err, errNoSchema) {
		return nil, s.createSchema(ctx)
	}
	if err != nil {
		return nil, err
	}
	return stored, s.addDimensions(ctx)
}

// position refuses another database's rows, whose ids mean other workspaces and links.
func (s *Store) position(ctx context.Context) (position, error) {
	at := s.firstPosition()
	stored, err := s.storedPositions(ctx)
	for _, one := range stored {
		if one.DatabaseID != at.DatabaseID {
			return position{}, errOtherDatabase
		}
		at = one
	}
	if err != nil {
		return position{}, err
	}
	return at, s.refuseIfRewound(ctx, at)
}

func (s *Store) savePosition(ctx context.Context, at position) error {
	row, err := json.Marshal(at)
	if err != nil {
		return err
	}
	return s.client.insert(ctx, "positions", positionColumns, "JSONEachRow", row)
}

// Adopt makes ClickHouse follow a database that was restored. It keeps the visits that had moved out of that database,
// and deletes the rest, to be shipped again: ids that were given out after the backup now mean something else.
func (s *Store) Adopt(ctx context.Context) error {
	last, err := s.main.LastIDs(ctx)
	if err != nil {
		return err
	}
	stored, err := s.storedPositions(ctx)
	if err != nil {
		return err
	}
	at := s.firstPosition()
	if len(stored) == 0 {
		// An earlier try was cut off before its last step.
		stored, err = selectRows[position](ctx, s.client, "SELECT '"+at.Lineage+"' AS lineage, max(id) AS visits FROM visits")
		if err != nil {
			return err
		}
	}
	for _, old := range stored {
		if old.Lineage != at.Lineage {
			return errors.New("this database was not restored from the one whose visits ClickHouse holds, so nothing was deleted; " +
				"check SIGNPOST_DATABASE_URL and SIGNPOST_DATA_DIR")
		}
		at.Visits, at.MissingBefore = min(old.Visits, last.Moved), old.MissingBefore
	}
	return db.InOrder(
		func() error { return s.deleteRows(ctx, "visits", fmt.Sprintf("id = 0 OR id > %d", at.Visits)) },
		func() error { return s.client.exec(ctx, "TRUNCATE TABLE conversions") },
		func() error { return s.client.exec(ctx, "TRUNCATE TABLE positions") },
		func() error { return s.savePosition(ctx, at) },
	)
}

// Check returns about how many visits are still to be shipped.
func (s *Store) Check(ctx context.Context) (behind int64, err error) {
	at, err := s.position(ctx)
	if err != nil {
		return 0, err
	}
	if err := s.client.exec(ctx, "SELECT 1 FROM visits, conversions LIMIT 0"); err != nil {
		return 0, err
	}
	// Ids cannot be subtracted, since they jump after a restore.
	const enough = 1_000_000
	err = s.main.Read(ctx).Raw("SELECT COUNT(*) FROM (SELECT 1 FROM visits WHERE id > ? LIMIT ?) AS unshipped", at.Visits, enough).
		Scan(&behind).Error
	return behind, err
}
