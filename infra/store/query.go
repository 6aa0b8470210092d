package store

import (
	"errors"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"signpost/domain/base/fault"
)

// found turns a query that matched no row into a NotFound fault. Scan its result into a struct or
// a built-in type: GORM counts no rows when it fills a named integer, such as an id.
func found(result *gorm.DB, thing string) error {
	if errors.Is(result.Error, gorm.ErrRecordNotFound) || result.Error == nil && result.RowsAffected == 0 {
		return fault.Missing(thing)
	}
	return result.Error
}

func exists(query *gorm.DB) (bool, error) {
	var one int
	err := query.Select("1").Limit(1).Scan(&one).Error
	return one == 1, err
}

// among is the condition that a column holds one of the ids.
func among[ID ~int64](s *Store, column string, ids []ID) clause.Expr {
	numbers := make([]int64, len(ids))
	for i, id := range ids {
		numbers[i] = int64(id)
	}
	return s.dialect.in(column, numbers)
}

// newestFirst picks a page of the rows before an id, or from the last for 0.
func newestFirst[ID ~int64](query *gorm.DB, column string, before ID, limit int) *gorm.DB {
	if before != 0 {
		query = query.Where(column+" < ?", before)
	}
	return query.Order(column + " DESC").Limit(limit)
}
