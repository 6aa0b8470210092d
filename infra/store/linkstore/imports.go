package linkstore

import (
	"context"
	"encoding/json"
	"time"

	"gorm.io/gorm"

	"signpost/domain/account"
	"signpost/domain/transfer"
	"signpost/infra/store/db"
)

type importRow struct {
	ID          transfer.ID
	WorkspaceID account.WorkspaceID
	Report      []byte
}

func (importRow) TableName() string { return "imports" }

func (r *importRow) report() (report transfer.Report, err error) {
	err = json.Unmarshal(r.Report, &report)
	report.ID, report.WorkspaceID = r.ID, r.WorkspaceID
	return report, err
}

// AddImport implements transfer.Store.
func (s *Store) AddImport(ctx context.Context, report transfer.Report) (id transfer.ID, err error) {
	encoded, err := json.Marshal(report)
	if err != nil {
		return 0, err
	}
	err = s.Writer(ctx).Raw(
		"INSERT INTO imports (workspace_id, dry_run, updated_at, report) VALUES (?, ?, ?, ?) RETURNING id",
		report.WorkspaceID, report.DryRun, db.MillisOf(report.UpdatedAt), string(encoded)).Scan(&id).Error
	return id, err
}

// SaveImport implements transfer.Store. It finds no import in a workspace that has been deleted.
func (s *Store) SaveImport(ctx context.Context, report transfer.Report) error {
	encoded, err := json.Marshal(report)
	if err != nil {
		return err
	}
	return db.Found(s.Writer(ctx).Exec(`
		UPDATE imports SET updated_at = ?, report = ?
		WHERE id = ? AND EXISTS (SELECT 1 FROM workspaces w WHERE w.id = imports.workspace_id AND NOT w.deleted)`,
		db.MillisOf(report.UpdatedAt), string(encoded), report.ID), "import")
}

// Import implements transfer.Store.
func (s *Store) Import(ctx context.Context, workspace account.WorkspaceID, id transfer.ID) (transfer.Report, error) {
	var row importRow
	if err := db.Found(s.Read(ctx).Where("id = ? AND workspace_id = ?", id, workspace).Take(&row), "import"); err != nil {
		return transfer.Report{}, err
	}
	return row.report()
}

// Imports implements transfer.Store.
func (s *Store) Imports(ctx context.Context, workspace account.WorkspaceID, page transfer.Page) (reports []transfer.Report, err error) {
	var rows []importRow
	query := s.Read(ctx).Where("workspace_id = ?", workspace)
	if page.WithoutDryRuns {
		query = query.Where("NOT dry_run")
	}
	if err := db.NewestFirst(query, "id", page.After, page.Limit).Find(&rows).Error; err != nil {
		return nil, err
	}
	reports = make([]transfer.Report, len(rows))
	for i := range rows {
		if reports[i], err = rows[i].report(); err != nil {
			return nil, err
		}
	}
	return reports, nil
}

// SweepImports deletes old reports.
func (s *Store) SweepImports(ctx context.Context) error {
	return s.DeleteInSteps(ctx, "imports", "id", gorm.Expr("updated_at < ?", db.MillisOf(time.Now().Add(-transfer.ReportsKept))))
}
