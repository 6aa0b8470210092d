package linkstore

import (
	"context"
	"maps"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"signpost/domain/account"
	"signpost/domain/base/change"
	"signpost/domain/link"
	"signpost/infra/store/db"
)

// patternsWhere returns patterns by their domain and prefix.
func patternsWhere(conn *db.DB, q *gorm.DB, condition clause.Expr) (map[link.Slot][]link.StoredPattern, error) {
	var prefix string
	var found link.StoredPattern
	patterns := map[link.Slot][]link.StoredPattern{}
	query := q.Raw(`
		SELECT p.prefix, p.key, p.domain_id, p.workspace_id, p.link_id, COALESCE(l.deleted, TRUE), COALESCE(`+isDisabled("l")+`, FALSE)
		FROM link_patterns p LEFT JOIN links l ON l.id = p.link_id WHERE ?`, condition)
	return patterns, conn.ScanEach(query, func() {
		under := link.Slot{DomainID: found.DomainID, Fold: prefix}
		patterns[under] = append(patterns[under], found)
	}, &prefix, &found.Key, &found.DomainID, &found.WorkspaceID, &found.LinkID, &found.Deleted, &found.Disabled)
}

// AllPatterns implements cache.PatternSource.
func (s *Store) AllPatterns(ctx context.Context) (map[link.Slot][]link.StoredPattern, error) {
	return patternsWhere(s.DB, s.Read(ctx), gorm.Expr("TRUE"))
}

// PatternsAt implements cache.PatternSource.
func (s *Store) PatternsAt(ctx context.Context, prefix link.Slot) (map[link.Slot][]link.StoredPattern, error) {
	return patternsWhere(s.DB, s.Read(ctx), gorm.Expr("p.prefix = ? AND p.domain_id = ?", prefix.Fold, prefix.DomainID))
}

// EachFoldUnder implements cache.PatternSource.
func (s *Store) EachFoldUnder(ctx context.Context, prefix link.Slot, use func(fold string)) error {
	var fold string
	return s.ScanEach(keysUnder(s.Read(ctx), prefix).Select("fold"), func() { use(fold) }, &fold)
}

// keysUnder selects the folds that start with the prefix as a range of the index: "0" sorts right after "/".
func keysUnder(q *gorm.DB, prefix link.Slot) *gorm.DB {
	keys := q.Table("link_keys").Where("domain_id = ?", prefix.DomainID)
	if prefix.Fold == "" {
		return keys
	}
	return keys.Where("fold >= ? AND fold < ?", prefix.Fold+"/", prefix.Fold+"0")
}

func (t linkTx) PatternsOf(workspace account.WorkspaceID) ([]link.StoredPattern, error) {
	patterns, err := patternsWhere(t.Conn, t.DB, gorm.Expr("p.workspace_id = ?", workspace))
	return slices.Concat(slices.Collect(maps.Values(patterns))...), err
}

func (t linkTx) PatternsUnder(prefixes []string) (map[link.Slot][]link.StoredPattern, error) {
	// Every create asks, and most find none. PostgreSQL would plan the whole query each time, which is most of its cost.
	under := t.Conn.InTexts("p.prefix", prefixes)
	var found bool
	if err := t.Raw("SELECT EXISTS (SELECT 1 FROM link_patterns p WHERE ?)", under).Row().Scan(&found); err != nil || !found {
		return nil, t.Conn.Translate(err)
	}
	return patternsWhere(t.Conn, t.DB, under)
}

func (t linkTx) PrefixIsShared(prefix link.Slot, workspace account.WorkspaceID) (bool, error) {
	return db.Exists(keysUnder(t.DB, prefix).Where("workspace_id <> ?", workspace))
}

// insertPatterns stores those of the entries' keys that are patterns, and announces the exact keys that take precedence
// over one.
func insertPatterns(t *db.Tx, entries []*link.Entry) error {
	for _, entry := range entries {
		pattern := entry.Pattern()
		if entry.UnderPattern || pattern != nil {
			t.Announce(change.ExactKeys, link.SlotOf(entry.DomainID, entry.Key).String())
		}
		if pattern == nil {
			continue
		}
		prefix := link.Slot{DomainID: entry.DomainID, Fold: pattern.Prefix()}
		t.Announce(change.Patterns, prefix.String())
		err := t.Exec(`
			INSERT INTO link_patterns (prefix, domain_id, key, workspace_id, link_id) VALUES (?, ?, ?, ?, ?)
			ON CONFLICT (prefix, domain_id, key) DO UPDATE SET link_id = excluded.link_id`,
			prefix.Fold, entry.DomainID, entry.Key, entry.WorkspaceID, entry.ID).Error
		if err != nil {
			return err
		}
	}
	return nil
}
