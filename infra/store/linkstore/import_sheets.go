package linkstore

import (
	"context"
	"errors"

	"gorm.io/gorm"

	"signpost/domain/transfer"
	"signpost/infra/store/db"
)

type sheetRecord struct {
	ImportID  transfer.ID
	ExpiresAt db.Millis
	Header    []string   `gorm:"serializer:json"`
	Samples   [][]string `gorm:"serializer:json"`
}

func (sheetRecord) TableName() string { return "import_sheets" }

// AddSheet implements transfer.Store.
func (s *Store) AddSheet(ctx context.Context, id transfer.ID, sheet transfer.Sheet) error {
	return s.Writer(ctx).Create(&sheetRecord{
		ImportID: id, ExpiresAt: db.MillisOf(sheet.ExpiresAt), Header: sheet.Header, Samples: sheet.Samples,
	}).Error
}

// Sheet implements transfer.Store.
func (s *Store) Sheet(ctx context.Context, id transfer.ID) (transfer.Sheet, error) {
	var record sheetRecord
	err := s.Read(ctx).Where("import_id = ? AND expires_at > ?", id, db.NowMillis()).Find(&record).Error
	return transfer.Sheet{Header: record.Header, Samples: record.Samples, ExpiresAt: record.ExpiresAt.Time()}, err
}

// AddSheetRows implements transfer.Store.
func (s *Store) AddSheetRows(ctx context.Context, id transfer.ID, rows []transfer.SheetRow) error {
	if len(rows) == 0 {
		return nil
	}
	return s.Write(ctx, func(t *db.Tx) error {
		return t.InsertRows(db.Into("import_rows", len(rows)).
			Number("import_id", func(int) int64 { return int64(id) }).
			Number("position", func(i int) int64 { return int64(rows[i].Position) }).
			Text("cells", func(i int) string { return db.JSONList(rows[i].Cells) }).
			Text("short_url", func(i int) string { return rows[i].ShortURL }).
			Text("problem", func(i int) string { return rows[i].Problem }))
	})
}

// SheetRows implements transfer.Store.
func (s *Store) SheetRows(ctx context.Context, id transfer.ID, after, limit int) (rows []transfer.SheetRow, err error) {
	var stored []struct {
		Position          int
		Cells             []string `gorm:"serializer:json"`
		ShortURL, Problem string
	}
	query := s.Read(ctx).Table("import_rows").Where("import_id = ? AND position > ?", id, after)
	err = query.Order("position").Limit(limit).Find(&stored).Error
	for _, row := range stored {
		rows = append(rows, transfer.SheetRow(row))
	}
	return rows, err
}

// DeleteSheet implements transfer.Store. It expires the sheet first, so that SweepSheets finishes what is cut short.
func (s *Store) DeleteSheet(ctx context.Context, id transfer.ID) error {
	return s.Erase(ctx, func() error {
		if err := s.Writer(ctx).Exec("UPDATE import_sheets SET expires_at = 0 WHERE import_id = ?", id).Error; err != nil {
			return err
		}
		if err := s.DeleteInSteps(ctx, "import_rows", "import_id, position", gorm.Expr("import_id = ?", id)); err != nil {
			return err
		}
		return s.Writer(ctx).Exec("DELETE FROM import_sheets WHERE import_id = ?", id).Error
	})
}

// SweepSheets deletes the sheets that have expired.
func (s *Store) SweepSheets(ctx context.Context) error {
	var expired []transfer.ID
	err := s.Read(ctx).Table("import_sheets").Where("expires_at <= ?", db.NowMillis()).Pluck("import_id", &expired).Error
	for _, id := range expired {
		err = errors.Join(err, s.DeleteSheet(ctx, id))
	}
	return err
}
