package linkstore

import (
	"context"
	"time"

	"gorm.io/gorm"

	"signpost/domain/account"
	"signpost/domain/transfer"
	"signpost/infra/store/db"
)

type importRow struct {
	ID          transfer.ID
	WorkspaceID account.WorkspaceID
	DryRun      bool
	UpdatedAt   db.Millis       `gorm:"autoUpdateTime:false"`
	Report      transfer.Report `gorm:"serializer:json"`
}

func (importRow) TableName() string { return "imports" }

func (r *importRow) report() transfer.Report {
	r.Report.ID, r.Report.WorkspaceID = r.ID, r.WorkspaceID
	return r.Report
}

// AddImport implements transfer.Store.
func (s *Store) AddImport(ctx context.Context, report transfer.Report) (transfer.ID, error) {
	row := importRow{WorkspaceID: report.WorkspaceID, DryRun: report.DryRun, UpdatedAt: db.MillisOf(report.UpdatedAt), Report: report}
	err := s.Writer(ctx).Create(&row).Error
	return row.ID, err
}

// SaveImport implements transfer.Store. It finds no import in a workspace that has been deleted.
func (s *Store) SaveImport(ctx context.Context, report transfer.Report) error {
	query := s.Writer(ctx).
		Where("id = ? AND EXISTS (SELECT 1 FROM workspaces w WHERE w.id = imports.workspace_id AND NOT w.deleted)", report.ID)
	return db.Found(query.Updates(&importRow{UpdatedAt: db.MillisOf(report.UpdatedAt), Report: report}), "import")
}

// Import implements transfer.Store.
func (s *Store) Import(ctx context.Context, workspace account.WorkspaceID, id transfer.ID) (transfer.Report, error) {
	var row importRow
	err := db.Found(s.Read(ctx).Where("id = ? AND workspace_id = ?", id, workspace).Take(&row), "import")
	return row.report(), err
}

// Imports implements transfer.Store.
func (s *Store) Imports(ctx context.Context, workspace account.WorkspaceID, page transfer.Page) (reports []transfer.Report, err error) {
	var rows []importRow
	query := s.Read(ctx).Where("workspace_id = ?", workspace)
	if page.WithoutDryRuns {
		query = query.Where("NOT dry_run")
	}
	err = db.NewestFirst(query, "id", page.After, page.Limit).Find(&rows).Error
	reports = make([]transfer.Report, len(rows))
	for i := range rows {
		reports[i] = rows[i].report()
	}
	return reports, err
}

// SweepImports deletes old reports.
func (s *Store) SweepImports(ctx context.Context) error {
	return s.DeleteInSteps(ctx, "imports", "id", gorm.Expr("updated_at < ?", db.MillisOf(time.Now().Add(-transfer.ReportsKept))))
}
