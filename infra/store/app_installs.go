package store

import (
	"context"
	"time"

	"gorm.io/gorm"

	"signpost/domain/account"
	"signpost/domain/agent"
	"signpost/domain/link"
	"signpost/domain/stats"
	"signpost/domain/visit"
)

// LinkByID implements click.Installs.
func (s *Store) LinkByID(ctx context.Context, id link.ID) (link.Link, error) {
	var row linkRow
	query := liveLinks(s.read(ctx)).Joins("JOIN workspaces ON workspaces.id = links.workspace_id AND NOT workspaces.deleted")
	if err := found(query.Where("links.id = ?", id).Take(&row), "link"); err != nil {
		return link.Link{}, err
	}
	return row.link()
}

// Redeem implements click.Redemptions.
func (s *Store) Redeem(ctx context.Context, workspace account.WorkspaceID, nonce int64, expiresAt time.Time) (bool, error) {
	inserted := s.writer.WithContext(ctx).Exec(
		"INSERT INTO install_redemptions (nonce, workspace_id, expires_at) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
		nonce, workspace, millisOf(expiresAt))
	return inserted.RowsAffected > 0, inserted.Error
}

// SweepRedemptions forgets the tokens that have expired. It waits a day, since replicas' clocks may differ.
func (s *Store) SweepRedemptions(ctx context.Context) error {
	return s.deleteInSteps(ctx, "install_redemptions", "nonce", gorm.Expr("expires_at < ?", millisOf(time.Now().Add(-24*time.Hour))))
}

// AppEvents implements stats.AppStore. Roll-ups do not divide opens and installs by platform,
// so it reads the visits of the days that have any.
func (s *Store) AppEvents(ctx context.Context, of stats.Subject, from time.Time) ([]stats.PlatformEvents, error) {
	var days []int64
	whole := stats.Stretch{Span: stats.WholeDay, From: from.Truncate(stats.WholeDay), To: time.Now().Add(stats.WholeDay)}
	if err := s.rollupsOf(ctx, of, whole, false).Where("opens + installs > 0").Pluck("start", &days).Error; err != nil {
		return nil, err
	}
	type group struct {
		platform textID
		kind     visit.Kind
	}
	counts, texts := map[group]int64{}, map[textID]string{}
	count := func(v *storedVisit) bool {
		if kind := v.facts().Kind; kind != visit.Web && v.at >= millisOf(from) {
			counts[group{v.texts[fieldPlatform], kind}]++
			texts[v.texts[fieldPlatform]] = ""
		}
		return true
	}
	for _, start := range days {
		day := time.Unix(start, 0)
		if err := s.walkVisits(ctx, of.WorkspaceID, visit.Filter{LinkID: of.LinkID, From: day, To: day.Add(stats.WholeDay)}, count); err != nil {
			return nil, err
		}
	}
	err := s.loadTexts(ctx, texts)
	var events []stats.PlatformEvents
	for each, total := range counts {
		events = append(events, stats.PlatformEvents{Platform: agent.Platform(texts[each.platform]), Kind: each.kind, Count: total})
	}
	return events, err
}
