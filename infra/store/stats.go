package store

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"gorm.io/gorm"

	"signpost/domain/link"
	"signpost/domain/stats"
)

var talliedFields = map[stats.Dimension]field{
	stats.ByPlatform: fieldPlatform, stats.ByOS: fieldOS, stats.ByBrowser: fieldBrowser, stats.ByInApp: fieldInApp,
	stats.ByCountry: fieldCountry, stats.ByLanguage: fieldLanguage, stats.ByVariant: fieldVariant,
	stats.ByDestination: fieldDestination, stats.ByReferrer: fieldReferrerHost,
}

func within(query *gorm.DB, stretch stats.Stretch) *gorm.DB {
	return query.Where("span = ? AND start >= ? AND start < ?", int64(stretch.Span/time.Second), stretch.From.Unix(), stretch.To.Unix())
}

// rollupsOf selects a subject's roll-ups within a stretch. perLink asks for each link's own rows
// where the workspace's would otherwise do.
func (s *Store) rollupsOf(ctx context.Context, of stats.Subject, stretch stats.Stretch, perLink bool) *gorm.DB {
	query := within(s.read(ctx).Table("rollups"), stretch)
	switch {
	case of.LinkID != 0:
		query = query.Where("subject = ?", of.LinkID)
	case perLink || !of.IsWorkspace():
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
	sums, err := s.largestSums(ctx, of, stretches, talliedFields[by], limit)
	if err != nil {
		return nil, err
	}
	texts := map[textID]string{}
	for key := range sums {
		texts[key.text()] = ""
	}
	err = s.loadTexts(ctx, texts)
	shares := make([]stats.Share, 0, len(sums))
	for key, clicks := range sums {
		shares = append(shares, stats.Share{Value: texts[key.text()], Clicks: clicks})
	}
	return shares, err
}

// largestSums adds up the clicks for each value of a field, and keeps the values that have most.
func (s *Store) largestSums(ctx context.Context, of stats.Subject, stretches []stats.Stretch, wanted field, limit int) (tally, error) {
	sums := tally{}
	perLink := wanted == fieldDestination || wanted == fieldLink
	for _, stretch := range stretches {
		query := s.rollupsOf(ctx, of, stretch, perLink)
		if perLink && of.IsWorkspace() {
			ungathered, err := s.addLinkTallies(ctx, sums, of.WorkspaceID, stretch, wanted)
			if err != nil {
				return nil, err
			}
			query = s.linkRollups(s.read(ctx), of.WorkspaceID, int64(stretch.Span/time.Second), ungathered)
		}
		if _, err := s.addRollups(sums, query, wanted); err != nil {
			return nil, err
		}
	}
	return sums.largest(limit), nil
}

// addRollups adds the clicks of roll-ups by each of some fields. Those with no value go to the empty text.
func (s *Store) addRollups(sums tally, query *gorm.DB, fields ...field) (rows int, err error) {
	var of, clicks int64
	var encoded sql.RawBytes
	columns := "subject, clicks, tally"
	if slices.Equal(fields, []field{fieldLink}) {
		columns = "subject, clicks, NULL" // a roll-up's tally is most of its size, and names no link
	}
	err = s.scanEach(query.Select(columns), func() {
		rows++
		for _, wanted := range fields {
			rest := keyOf(wanted, 0)
			if wanted == fieldLink {
				rest = keyOf(fieldLink, textID(of))
			}
			if left := clicks - sums.addField(encoded, wanted); left > 0 {
				sums[rest] += left
			}
		}
	}, &of, &clicks, &encoded)
	return rows, err
}

// ClicksByLinks implements stats.Store.
func (s *Store) ClicksByLinks(ctx context.Context, of stats.Subject, stretches []stats.Stretch, by stats.Dimension, limit int) ([]stats.LinkShare, error) {
	if by != stats.ByLink {
		return s.clicksByGroup(ctx, of, stretches, by, limit)
	}
	sums, err := s.largestSums(ctx, of, stretches, fieldLink, limit)
	if err != nil {
		return nil, err
	}
	names := map[link.ID]linkName{}
	for key := range sums {
		names[link.ID(key.text())] = linkName{}
	}
	err = s.loadNames(ctx, names)
	shares := make([]stats.LinkShare, 0, len(names))
	for id, name := range names {
		shares = append(shares, stats.LinkShare{LinkID: id, DomainID: name.domain, Value: name.key, Clicks: sums[keyOf(fieldLink, textID(id))]})
	}
	return shares, err
}

// clicksByGroup goes by the tags, campaign or domain that each link has now.
func (s *Store) clicksByGroup(ctx context.Context, of stats.Subject, stretches []stats.Stretch, by stats.Dimension, limit int) ([]stats.LinkShare, error) {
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
	default:
		query = query.Select("domain_id, " + total).Group("domain_id")
	}
	var shares []stats.LinkShare
	err := query.Order("SUM(sums.clicks) DESC, 1").Limit(limit).Scan(&shares).Error
	return shares, err
}
