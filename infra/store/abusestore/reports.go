package abusestore

import (
	"context"
	"encoding/json"

	"gorm.io/gorm/clause"

	"signpost/domain/abuse"
	"signpost/domain/link"
	"signpost/infra/store/db"
)

type abuseReportRow struct {
	ID           abuse.ReportID
	LinkID       link.ID
	Reason       abuse.Reason
	Details      string
	Destination  string
	Destinations []string `gorm:"serializer:json"`
	ShortURL     string
	CreatedAt    db.Millis
}

// AddReport implements abuse.ReportStore.
func (s *Store) AddReport(ctx context.Context, report abuse.LinkReport, atMost int) (earlier int, err error) {
	destinations, err := json.Marshal(report.Destinations)
	if err != nil {
		return 0, err
	}
	err = s.Write(ctx, func(t *db.Tx) error {
		// The lock serialises the reports on one link, so that the count holds.
		reported := t.Table("links").Clauses(clause.Locking{Strength: clause.LockingStrengthUpdate}).Where("id = ?", report.Link.ID)
		if _, err := db.Exists(reported); err != nil {
			return err
		}
		err := t.Raw("SELECT COUNT(*) FROM abuse_reports WHERE link_id = ?", report.Link.ID).Scan(&earlier).Error
		if err != nil || earlier >= atMost {
			return err
		}
		return t.Exec(`
			INSERT INTO abuse_reports (link_id, reason, details, destination, destinations, short_url, created_at, creator_id)
			VALUES (?, ?, ?, ?, ?, ?, ?, COALESCE((SELECT creator_id FROM links WHERE id = ?), 0))`,
			report.Link.ID, report.Reason, report.Details, report.Destination, string(destinations), report.Link.ShortURL,
			db.MillisOf(report.CreatedAt), report.Link.ID).Error
	})
	return earlier, err
}

// Reports implements abuse.ReportStore.
func (s *Store) Reports(ctx context.Context, before abuse.ReportID, limit int) ([]abuse.LinkReport, error) {
	var rows []struct {
		Report  abuseReportRow `gorm:"embedded"`
		Suspect suspectRow     `gorm:"embedded"`
	}
	query := s.Read(ctx).Table("abuse_reports r").Select("r.*, " + suspectColumns).
		Joins("LEFT JOIN links l ON l.id = r.link_id").Joins("LEFT JOIN users u ON u.id = COALESCE(l.creator_id, r.creator_id)")
	if err := db.NewestFirst(query, "r.id", before, limit).Scan(&rows).Error; err != nil {
		return nil, err
	}
	reports := make([]abuse.LinkReport, len(rows))
	for i, row := range rows {
		r := row.Report
		purged := row.Suspect.SuspectID == 0
		row.Suspect.SuspectID, row.Suspect.Deleted = r.LinkID, row.Suspect.Deleted || purged
		suspect, err := row.Suspect.suspect()
		if err != nil {
			return nil, err
		}
		if suspect.Deleted {
			suspect.ShortURL = r.ShortURL // its domain may be gone too
		}
		reports[i] = abuse.LinkReport{
			ID: r.ID, Reason: r.Reason, Details: r.Details, Destination: r.Destination, Destinations: r.Destinations,
			CreatedAt: r.CreatedAt.Time(), Link: suspect,
		}
	}
	return reports, nil
}

// CloseReports implements abuse.ReportStore.
func (s *Store) CloseReports(ctx context.Context, id abuse.ReportID) error {
	return db.Found(s.Writer(ctx).Exec(
		"DELETE FROM abuse_reports WHERE id <= ? AND link_id = (SELECT link_id FROM abuse_reports WHERE id = ?)", id, id), "report")
}

// OperatorEmail implements abuse.ReportStore.
func (s *Store) OperatorEmail(ctx context.Context) (email string, err error) {
	err = s.Read(ctx).Raw("SELECT email FROM users JOIN instance ON instance.operator_id = users.id").Scan(&email).Error
	return email, err
}
