package store

import (
	"context"
	"errors"
	"maps"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"signpost/domain/analytics/visit"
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
	err := s.write(ctx, func(t *tx) error {
		return inOrder(
			func() error { return s.dialect.destroySalts(t.DB, today) },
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
	if s.logEmptiedOn.Load() != int64(today) && s.dialect.emptyLog(s.writer.WithContext(ctx)) == nil {
		s.logEmptiedOn.Store(int64(today)) // after a failure, the next rotation tries again
	}
	return salts, nil
}

// destroySalts relies on secure_delete, which overwrites the row.
func (sqlite) destroySalts(db *gorm.DB, before visit.Day) error {
	return db.Where("day < ?", before).Delete(&saltRow{}).Error
}

// emptyLog drops the copies of old pages in the write-ahead log. Every write waits while it does,
// so it gives up on a long reader, such as a backup, after a second.
func (sqlite) emptyLog(writer *gorm.DB) error {
	return writer.Connection(func(db *gorm.DB) error {
		var busy, pages, copied int
		err := db.Exec("PRAGMA busy_timeout(1000)").Error
		if err == nil {
			err = db.Raw("PRAGMA wal_checkpoint(TRUNCATE)").Row().Scan(&busy, &pages, &copied)
		}
		if err == nil && busy != 0 {
			err = errors.New("a reader is using the write-ahead log")
		}
		return errors.Join(err, db.WithContext(context.Background()).Exec("PRAGMA "+sqliteBusyTimeout).Error)
	})
}

// destroySalts gives the table a new file, since a deleted row would stay readable in the old one.
func (postgres) destroySalts(db *gorm.DB, before visit.Day) error {
	var kept []saltRow
	if err := db.Exec("LOCK TABLE salts").Error; err != nil {
		return err
	}
	if old, err := exists(db.Table("salts").Where("day < ?", before)); err != nil || !old {
		return err
	}
	return inOrder(
		func() error { return db.Where("day >= ?", before).Find(&kept).Error },
		func() error { return db.Exec("TRUNCATE salts").Error },
		func() error { return db.CreateInBatches(kept, len(kept)+1).Error },
	)
}

// emptyLog has nothing to do, since the table is unlogged.
func (postgres) emptyLog(*gorm.DB) error {
	return nil
}
