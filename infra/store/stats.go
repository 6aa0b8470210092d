package store

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"
	"time"

	"gorm.io/gorm"

	"signpost/domain/domains"
	"signpost/domain/link"
	"signpost/domain/stats"
)

var talliedFields = map[stats.Dimension]field{
	stats.ByPlatform: fieldPlatform, stats.ByOS: fieldOS, stats.ByBrowser: fieldBrowser, stats.ByInApp: fieldInApp,
	stats.ByCountry: fieldCountry, stats.ByLanguage: fieldLanguage, stats.ByVariant: fieldVariant,
	stats.ByDestination: fieldDestination, stats.ByReferrer: fieldReferrerHost,
}

// rollupsOf selects a subject's roll-ups within a stretch. perLink asks for each link's own rows
// where the workspace's would otherwise do.
func (s *Store) rollupsOf(ctx context.Context, of stats.Subject, stretch stats.Stretch, perLink bool) *gorm.DB {
	query := s.read(ctx).Table("rollups").
		Where("span = ? AND start >= ? AND start < ?", int64(stretch.Span/time.Second), stretch.From.Unix(), stretch.To.Unix())
	grouped := of.Tag != "" || of.DomainID != 0 || of.Campaign != ""
	switch {
	case of.LinkID != 0:
		query = query.Where("subject = ?", of.LinkID)
	case perLink || grouped:
		query = query.Where("rollups.workspace_id = ? AND subject > 0", of.WorkspaceID)
	default:
		query = query.Where("subject = ?", wholeWorkspace(of.WorkspaceID))
	}
	if of.Tag != "" {
		query = query.Where("subject IN (SELECT link_id FROM link_tags WHERE workspace_id = ? AND tag = ?)", of.WorkspaceID, of.Tag)
	}
	if of.Campaign != "" {
		query = query.Where("subject IN (SELECT id FROM links WHERE workspace_id = ? AND campaign = ? AND campaign <> '')", of.WorkspaceID, of.Campaign)
	}
	if of.DomainID != 0 {
		query = query.Where("EXISTS (SELECT 1 FROM links WHERE id = subject AND domain_id = ?)", of.DomainID)
	}
	return query
}

// Counts implements stats.Store.
func (s *Store) Counts(ctx context.Context, of stats.Subject, stretch stats.Stretch, each func(start time.Time, counts stats.Counts)) error {
	var start int64
	var counts stats.Counts
	return s.scanEach(s.rollupsOf(ctx, of, stretch, false).Select("start, "+countColumns),
		func() { each(time.Unix(start, 0), counts) },
		append([]any{&start}, countVariables(&counts)...)...)
}

// ClicksByValue implements stats.Store.
func (s *Store) ClicksByValue(ctx context.Context, of stats.Subject, stretches []stats.Stretch, by stats.Dimension, limit int) ([]stats.Share, error) {
	wanted := talliedFields[by]
	sums := map[textID]int64{}
	var clicks int64
	var encoded sql.RawBytes
	for _, stretch := range stretches {
		err := s.scanEach(s.rollupsOf(ctx, of, stretch, wanted == fieldDestination).Select("clicks, tally"), func() {
			for key, counted := range decodeTally(encoded) {
				if key.field() == wanted {
					sums[key.text()] += counted
					clicks -= counted
				}
			}
			if clicks > 0 {
				sums[0] += clicks
			}
		}, &clicks, &encoded)
		if err != nil {
			return nil, err
		}
	}

	ids := slices.SortedFunc(maps.Keys(sums), func(a, b textID) int { return cmp.Or(cmp.Compare(sums[b], sums[a]), cmp.Compare(a, b)) })
	texts := map[textID]string{}
	for _, id := range ids[:min(len(ids), limit)] {
		texts[id] = ""
	}
	err := s.loadTexts(ctx, texts)
	shares := make([]stats.Share, 0, len(texts))
	for id, value := range texts {
		shares = append(shares, stats.Share{Value: value, Clicks: sums[id]})
	}
	return shares, err
}

// ClicksByLinks implements stats.Store.
func (s *Store) ClicksByLinks(ctx context.Context, of stats.Subject, stretches []stats.Stretch, by stats.Dimension, limit int) ([]stats.LinkShare, error) {
	var union *gorm.DB
	for _, stretch := range stretches {
		part := s.rollupsOf(ctx, of, stretch, true).Select("subject, clicks")
		if union != nil {
			part = s.read(ctx).Raw("? UNION ALL ?", union, part)
		}
		union = part
	}
	perLink := s.read(ctx).Table("(?) AS parts", union).Select("subject, SUM(clicks) AS clicks").Group("subject")
	query := s.read(ctx).Table("(?) AS sums", perLink).Joins("JOIN links ON links.id = sums.subject").Where("sums.clicks > 0")

	const total = "CAST(SUM(sums.clicks) AS BIGINT) AS clicks"
	switch by {
	case stats.ByTag:
		query = query.Joins("LEFT JOIN link_tags ON link_tags.link_id = links.id").Select("COALESCE(tag, '') AS value, " + total).Group("tag")
	case stats.ByCampaign:
		query = query.Select("campaign AS value, " + total).Group("campaign")
	case stats.ByDomain:
		query = query.Select("domain_id, " + total).Group("domain_id")
	default:
		query = query.Select("links.id AS link_id, domain_id, key AS value, " + total).Group("links.id")
	}
	var rows []struct {
		LinkID   link.ID
		DomainID domains.ID
		Value    string
		Clicks   int64
	}
	err := query.Order("SUM(sums.clicks) DESC, 1").Limit(limit).Scan(&rows).Error
	shares := make([]stats.LinkShare, len(rows))
	for i, row := range rows {
		shares[i] = stats.LinkShare(row)
	}
	return shares, err
}
