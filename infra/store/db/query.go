package db

import (
	"errors"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"signpost/domain/base/fault"
)

// Found turns a query that matched no row into a NotFound fault. Scan its result into a struct or
// a built-in type: GORM counts no rows when it fills a named integer, such as an id.
func Found(result *gorm.DB, thing string) error {
	if errors.Is(result.Error, gorm.ErrRecordNotFound) || result.Error == nil && result.RowsAffected == 0 {
		return fault.Missing(thing)
	}
	return result.Error
}

// Exists reports whether a query has a row.
func Exists(query *gorm.DB) (bool, error) {
	var one int
	err := query.Select("1").Limit(1).Scan(&one).Error
	return one == 1, err
}

// Among is the condition that a column holds one of the ids.
func Among[ID ~int64](s *DB, column string, ids []ID) clause.Expr {
	numbers := make([]int64, len(ids))
	for i, id := range ids {
		numbers[i] = int64(id)
	}
	return s.dialect.in(column, numbers)
}

// NewestFirst picks a page of the rows before an id, or from the last for 0.
func NewestFirst[ID ~int64](query *gorm.DB, column string, before ID, limit int) *gorm.DB {
	if before != 0 {
		query = query.Where(column+" < ?", before)
	}
	return query.Order(column + " DESC").Limit(limit)
}
