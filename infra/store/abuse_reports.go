package store

import (
	"context"

	"gorm.io/gorm/clause"

	"signpost/domain/abuse"
	"signpost/domain/link"
)

type abuseReportRow struct {
	ID          abuse.ReportID
	LinkID      link.ID
	Reason      abuse.Reason
	Details     string
	Destination string
	CreatedAt   millis `gorm:"autoCreateTime:false"`
}

func (abuseReportRow) TableName() string { return "abuse_reports" }

// AddReport implements abuse.ReportStore.
func (s *Store) AddReport(ctx context.Context, report abuse.LinkReport, atMost int) (earlier int, err error) {
	err = s.write(ctx, func(t *tx) error {
		// The reports on one link take turns, so that the count holds.
		reported := t.Table("links").Clauses(clause.Locking{Strength: clause.LockingStrengthUpdate}).Where("id = ?", report.Link.ID)
		if _, err := exists(reported); err != nil {
			return err
		}
		err := t.Raw("SELECT COUNT(*) FROM abuse_reports WHERE link_id = ?", report.Link.ID).Scan(&earlier).Error
		if err != nil || earlier >= atMost {
			return err
		}
		return t.Create(&abuseReportRow{
			LinkID: report.Link.ID, Reason: report.Reason, Details: report.Details,
			Destination: report.Destination, CreatedAt: millisOf(report.CreatedAt),
		}).Error
	})
	return earlier, err
}

// Reports implements abuse.ReportStore.
func (s *Store) Reports(ctx context.Context, before abuse.ReportID, limit int) ([]abuse.LinkReport, error) {
	var rows []struct {
		Report  abuseReportRow `gorm:"embedded"`
		Suspect suspectRow     `gorm:"embedded"`
	}
	query := suspects(s.read(ctx)).Select("r.*, " + suspectColumns).Joins("JOIN abuse_reports r ON r.link_id = l.id")
	if err := newestFirst(query, "r.id", before, limit).Scan(&rows).Error; err != nil {
		return nil, err
	}
	reports := make([]abuse.LinkReport, len(rows))
	for i, row := range rows {
		suspect, err := row.Suspect.suspect()
		if err != nil {
			return nil, err
		}
		r := row.Report
		reports[i] = abuse.LinkReport{
			ID: r.ID, Reason: r.Reason, Details: r.Details, Destination: r.Destination, CreatedAt: r.CreatedAt.time(), Link: suspect,
		}
	}
	return reports, nil
}

// CloseReports implements abuse.ReportStore.
func (s *Store) CloseReports(ctx context.Context, id abuse.ReportID) error {
	return found(s.writer.WithContext(ctx).Exec(
		"DELETE FROM abuse_reports WHERE id <= ? AND link_id = (SELECT link_id FROM abuse_reports WHERE id = ?)", id, id), "report")
}

// OperatorEmail implements abuse.ReportStore.
func (s *Store) OperatorEmail(ctx context.Context) (email string, err error) {
	err = s.read(ctx).Raw("SELECT email FROM users JOIN instance ON instance.operator_id = users.id").Scan(&email).Error
	return email, err
}
