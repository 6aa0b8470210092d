package visitstore

import (
	"context"
	"maps"
	"slices"

	"gorm.io/gorm/clause"

	"signpost/domain/analytics/visit"
	"signpost/infra/store/db"
)

type saltRow struct {
	Day  visit.Day
	Salt []byte
}

func (saltRow) TableName() string { return "salts" }

// RotateSalts implements visit.SaltStore.
func (s *Store) RotateSalts(ctx context.Context, offered map[visit.Day]visit.Salt) (map[visit.Day]visit.Salt, error) {
	today := slices.Min(slices.Collect(maps.Keys(offered)))
	var rows []saltRow
	for day, salt := range offered {
		rows = append(rows, saltRow{Day: day, Salt: salt[:]})
	}
	err := s.Write(ctx, func(t *db.Tx) error {
		return db.InOrder(
			func() error { return destroySalts(t, today) },
			func() error { return t.Clauses(clause.OnConflict{DoNothing: true}).Create(&rows).Error },
			func() error { return t.Find(&rows).Error },
		)
	})
	if err != nil {
		return nil, err
	}
	salts := map[visit.Day]visit.Salt{}
	for _, row := range rows {
		salts[row.Day] = visit.Salt(row.Salt)
	}
	if s.logEmptiedOn.Load() != int64(today) && s.EmptyLog(ctx) == nil {
		s.logEmptiedOn.Store(int64(today)) // after a failure, the next rotation tries again
	}
	return salts, nil
}

// destroySalts relies on SQLite's secure_delete, which overwrites the row. On PostgreSQL, where the table is unlogged,
// it gives the table a new file, since a deleted row would stay readable in the old one.
func destroySalts(t *db.Tx, before visit.Day) error {
	q := t.DB
	if !t.Conn.IsPostgres() {
		return q.Where("day < ?", before).Delete(&saltRow{}).Error
	}
	var kept []saltRow
	if err := q.Exec("LOCK TABLE salts").Error; err != nil {
		return err
	}
	if old, err := db.Exists(q.Table("salts").Where("day < ?", before)); err != nil || !old {
		return err
	}
	return db.InOrder(
		func() error { return q.Where("day >= ?", before).Find(&kept).Error },
		func() error { return q.Exec("TRUNCATE salts").Error },
		func() error { return q.CreateInBatches(kept, len(kept)+1).Error },
	)
}
