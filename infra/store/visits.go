package store

import (
	"context"
	"strings"

	"gorm.io/gorm"

	"signpost/domain/account"
	"signpost/domain/domains"
	"signpost/domain/link"
	"signpost/domain/stats"
	"signpost/domain/visit"
)

// Visits implements visit.Store.
func (s *Store) Visits(ctx context.Context, workspace account.WorkspaceID, filter visit.Filter) ([]visit.Visit, error) {
	query := s.read(ctx).Table("visits").Where("workspace_id = ? AND id > ?", workspace, filter.After)
	if filter.LinkID != 0 {
		query = query.Where("link_id = ?", filter.LinkID)
	}
	if !filter.From.IsZero() {
		query = query.Where("at >= ? AND id >= (SELECT MIN(first_id) FROM visit_quarters WHERE start >= ?)",
			filter.From.UnixMilli(), startOf(filter.From, stats.Quarter))
	}
	if !filter.To.IsZero() {
		query = query.Where("at < ? AND id <= (SELECT MAX(last_id) FROM visit_quarters WHERE start <= ?)",
			filter.To.UnixMilli(), filter.To.Unix())
	}
	query = whereText(query, "platform", text{workspace: workspace, value: string(filter.Platform)})
	query = whereText(query, "country", text{workspace: workspace, value: filter.Country})
	return s.findVisits(ctx, whereFlags(query, filter).Order("id").Limit(filter.Limit))
}

func whereText(query *gorm.DB, column string, wanted text) *gorm.DB {
	if wanted.value == "" {
		return query
	}
	return query.Where(column+" = (SELECT id FROM texts WHERE hash = ?)", wanted.hash())
}

func whereFlags(query *gorm.DB, filter visit.Filter) *gorm.DB {
	var mask, wanted int64
	if filter.Kind != "" {
		mask, wanted = flagKindMask, kindFlags(filter.Kind)
	}
	if filter.Bot != nil {
		mask, wanted = mask|flagBot, wanted|flagIf(*filter.Bot, flagBot)
	}
	if filter.QR != nil {
		mask, wanted = mask|flagQR, wanted|flagIf(*filter.QR, flagQR)
	}
	if mask == 0 {
		return query
	}
	return query.Where("flags & ? = ?", mask, wanted)
}

// LastVisit implements visit.Store.
func (s *Store) LastVisit(ctx context.Context, workspace account.WorkspaceID) (last visit.ID, err error) {
	err = s.read(ctx).Raw("SELECT COALESCE(MAX(id), 0) FROM visits WHERE workspace_id = ?", workspace).Scan(&last).Error
	return last, err
}

// findVisits runs a query on the visits table, and gives each visit its texts and its link's key.
// Few of those differ, so reading them apart is cheaper than joining them to every row.
func (s *Store) findVisits(ctx context.Context, query *gorm.DB) ([]visit.Visit, error) {
	var id, linkID, at, flags int64
	var ids [fieldCount]int64
	columns, variables := []string{"id", "link_id", "at", "flags"}, []any{&id, &linkID, &at, &flags}
	for _, column := range textColumns {
		columns, variables = append(columns, column.name), append(variables, &ids[column.field])
	}

	var visits []visit.Visit
	var textIDs [][fieldCount]int64
	texts := map[textID]string{}
	err := s.scanEach(query.Select(strings.Join(columns, ", ")), func() {
		found := visit.Visit{ID: visit.ID(id), Facts: visit.Facts{LinkID: link.ID(linkID), At: millis(at).time()}}
		applyFlags(flags, &found.Facts)
		visits, textIDs = append(visits, found), append(textIDs, ids)
		for _, id := range ids {
			texts[textID(id)] = ""
		}
	}, variables...)
	if err != nil || len(visits) == 0 {
		return nil, err
	}
	if err := s.loadTexts(ctx, texts); err != nil {
		return nil, err
	}
	for i := range visits {
		for _, column := range textColumns {
			*column.of(&visits[i].Facts) = texts[textID(textIDs[i][column.field])]
		}
	}
	return visits, s.nameLinks(ctx, visits)
}

func (s *Store) nameLinks(ctx context.Context, visits []visit.Visit) error {
	type name struct {
		domain domains.ID
		key    string
	}
	names := map[link.ID]name{}
	for i := range visits {
		names[visits[i].LinkID] = name{}
	}
	var id, domain int64
	var key string
	query := s.read(ctx).Table("links").Select("id, domain_id, key").Where(s.dialect.in("id", numbersOf(names)))
	err := s.scanEach(query, func() { names[link.ID(id)] = name{domains.ID(domain), key} }, &id, &domain, &key)
	for i := range visits {
		found := names[visits[i].LinkID]
		visits[i].DomainID, visits[i].Key = found.domain, found.key
	}
	return err
}
