// Package backup writes and reads the backup file, whose format docs/backup.md describes. It knows no database.
package backup

import (
	"time"
)

const (
	// The first line of a file is signature and format.
	signature = "signpost backup "
	format    = "1\n"

	// maxValueBytes lies far above the largest value, an uploaded image. With windowBytes it bounds a reader's memory.
	maxValueBytes = 64 << 20
	windowBytes   = 4 << 20
)

// Each value starts with one of these.
const (
	tagNull byte = iota
	tagFalse
	tagTrue
	tagInteger
	tagText
	tagBytes
)

// Manifest says what a file holds. After it come the journal's records, and then the rows of each table in turn.
type Manifest struct {
	Release string    `json:"release"`
	TakenAt time.Time `json:"takenAt"`
	// Schema is the number of the last migration that the database had.
	Schema int64 `json:"schema"`
	// Visits counts those in the tables. In the first release's schema, one row holds many.
	Visits int64 `json:"visits"`
	// Tables come after those that they refer to.
	Tables []Table `json:"tables"`
}

// Table describes the rows of one table.
type Table struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
	Rows    int64    `json:"rows"`
	// LastID is the highest id that the database has handed out, where it numbers the rows. That row may be
	// gone while others still name it, so its id must not be used again.
	LastID int64 `json:"lastId,omitempty"`
}

// Rows counts the rows of all tables.
func (m Manifest) Rows() (total int64) {
	for _, table := range m.Tables {
		total += table.Rows
	}
	return total
}

// RowsOf counts the rows of one table.
func (m Manifest) RowsOf(name string) int64 {
	for _, table := range m.Tables {
		if table.Name == name {
			return table.Rows
		}
	}
	return 0
}
