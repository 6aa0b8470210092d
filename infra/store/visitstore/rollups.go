package visitstore

import (
	"context"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"signpost/domain/account"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/visit"
	"signpost/domain/link"
	"signpost/infra/store/db"
)

// rollUpLengths are in days. Each is a multiple of the one before, from which it is made.
var rollUpLengths = []visit.Day{1, 7, 28}

// Thresholds say where roll-ups begin. Below them, reading the visits is about as fast.
type Thresholds struct {
	// Visits is for a workspace in a period, and LinkClicks for a link in each day of one.
	Visits, LinkClicks int64
	// ByQuarter is the visits from which a day's lines are also kept by quarter of an hour,
	// and PerLineQuarter how many visits each of those rows must stand for on average.
	ByQuarter, PerLineQuarter int64
	// BusyDay is the visits from which a day's visitors may lag. To tell whether the visitors since a roll-up
	// are new, a report has to look through the whole day.
	BusyDay int64
}

// period is some days of a workspace.
type period struct {
	workspace   account.WorkspaceID
	first, days visit.Day
}

// RollUp implements stats.RollUpStore. A late visit marks its day as not rolled up, so the day is counted again.
func (s *Store) RollUp(ctx context.Context, rest func()) error {
	var due []day
	err := s.Read(ctx).Table("visit_days").Where("NOT rolled_up AND (visits >= ? OR day <= ?)", s.RollUpFrom.Visits, lastDayOver()).
		Order("workspace_id, day").Find(&due).Error
	if err != nil {
		return fmt.Errorf("finding the days to roll up: %w", err)
	}
	for len(due) > 0 {
		// The days of one of the longest periods go together, so that it is made once.
		longest := periodOf(due[0], rollUpLengths[len(rollUpLengths)-1])
		count := 1
		for count < len(due) && periodOf(due[count], longest.days) == longest {
			count++
		}
		if err := s.rollUpDays(ctx, due[:count], rest); err != nil {
			return fmt.Errorf("rolling up the visits of workspace %d: %w", longest.workspace, err)
		}
		due = due[count:]
	}
	return nil
}

// lastDayOver returns the last date that has ended in every time zone.
func lastDayOver() visit.Day {
	return visit.DayOf(time.Now()) - 2
}

func periodOf(d day, length visit.Day) period {
	return period{d.WorkspaceID, d.Day - d.Day%length, length}
}

func (s *Store) rollUpDays(ctx context.Context, due []day, rest func()) error {
	workspace := due[0].WorkspaceID
	var edits int64
	if err := s.Read(ctx).Raw("?", tagEdits(workspace)).Scan(&edits).Error; err != nil {
		return err
	}
	// A week is rolled up when its last day is, so a day stays due until it is over everywhere.
	over := lastDayOver()
	var periods []period
	for _, length := range rollUpLengths {
		for _, d := range due {
			if p := periodOf(d, length); length == 1 || p.first+length-1 <= over {
				periods = append(periods, p)
			}
		}
	}
	for _, p := range slices.Compact(periods) {
		if err := s.rollUpPeriod(ctx, p, rest); err != nil {
			return err
		}
	}
	for _, d := range slices.DeleteFunc(slices.Clone(due), func(d day) bool { return d.Day > over }) {
		err := s.Writer(ctx).Exec("UPDATE visit_days SET rolled_up = TRUE WHERE workspace_id = ? AND day = ? AND last_id = ? AND (?) = ?",
			workspace, d.Day, d.LastID, tagEdits(workspace), edits).Error
		if err != nil {
			return err
		}
	}
	return nil
}

// rollUpPeriod makes the roll-ups of a period that are missing or behind, for the workspace and for its busy links.
func (s *Store) rollUpPeriod(ctx context.Context, p period, rest func()) error {
	days, err := readDays(s.Read(ctx), p.workspace, p.first, p.first+p.days-1)
	if err != nil || len(days) == 0 || spanOf(days).Visits < s.RollUpFrom.Visits {
		return err
	}
	var current []rollUpKey
	err = s.Read(ctx).Table("visit_rollups").Where(p.condition()).
		Where("last_id = ? AND (dimension <> 'tag' OR tag_edits = (?))", spanOf(days).LastID, tagEdits(p.workspace)).Find(&current).Error
	refresh := func(id link.ID) {
		if behind := p.behind(id, current); err == nil && len(behind) > 0 {
			err = s.makeRollUps(ctx, p, id, behind)
			rest()
		}
	}
	if refresh(0); err != nil {
		return err
	}
	var busy []link.ID
	err = s.Read(ctx).Raw(`
		SELECT value_id FROM rollup_lines WHERE clicks >= ?
			AND rollup_id = (SELECT id FROM visit_rollups WHERE link_id = 0 AND dimension = 'link' AND ?)`,
		s.RollUpFrom.LinkClicks*int64(p.days), p.condition()).Scan(&busy).Error
	for _, id := range busy {
		refresh(id)
	}
	return err
}

// rollUpKey names a roll-up within its period.
type rollUpKey struct {
	LinkID    link.ID
	Dimension dimension.Name
}

// behind returns the dimensions by which a link, or the workspace for 0, has to be counted. "" stands for time.
func (p period) behind(id link.ID, current []rollUpKey) []dimension.Name {
	wanted := dimension.Names()
	switch {
	case p.days == 1 && slices.Contains(current, rollUpKey{id, ""}):
		// A day's roll-up by time is saved last, so another that is missing had too many values to be kept.
		wanted = []dimension.Name{dimension.Tag}
	case p.days == 1:
		wanted = append(wanted, "")
	}
	return slices.DeleteFunc(wanted, func(by dimension.Name) bool {
		return id != 0 && by.Definition().OfLink || slices.Contains(current, rollUpKey{id, by})
	})
}

func (p period) condition() clause.Expr {
	return gorm.Expr("workspace_id = ? AND first_day = ? AND days = ?", p.workspace, p.first, p.days)
}

// tagEdits selects how often the tags of a workspace's links have changed. A roll-up by tag holds until they next do.
func tagEdits(workspace account.WorkspaceID) clause.Expr {
	return gorm.Expr("SELECT COALESCE(MAX(edits), 0) FROM tag_edits WHERE workspace_id = ?", workspace)
}

// Retagged has the workspace's roll-ups by tag made anew. It comes last in its transaction, since it locks days.
func Retagged(t *db.Tx, workspace account.WorkspaceID) error {
	err := t.Exec(`
		INSERT INTO tag_edits (workspace_id, edits) VALUES (?, 1)
		ON CONFLICT (workspace_id) DO UPDATE SET edits = tag_edits.edits + 1`, workspace).Error
	if err != nil {
		return err
	}
	return t.Exec("UPDATE visit_days SET rolled_up = FALSE WHERE workspace_id = ? AND rolled_up", workspace).Error
}
