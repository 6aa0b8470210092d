package clickhouse

import (
	"database/sql"
	"strings"

	"gorm.io/gorm"

	"signpost/infra/store/visitstore"
)

// tsv is rows in the format TabSeparated.
type tsv []byte

var tsvEscapes = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`)

// add takes cells that are escaped.
func (t *tsv) add(cells ...string) {
	*t = append(append(*t, strings.Join(cells, "\t")...), '\n')
}

// readTSV runs a query on the main database, which selects as many values as a list has columns.
func readTSV(main *visitstore.Store, query *gorm.DB, columns string) (rows tsv, err error) {
	values := make([]sql.NullString, strings.Count(columns, ",")+1)
	cells, targets := make([]string, len(values)), make([]any, len(values))
	for i := range values {
		targets[i] = &values[i]
	}
	err = main.ScanEach(query, func() {
		for i, value := range values {
			if cells[i] = `\N`; value.Valid {
				cells[i] = tsvEscapes.Replace(value.String)
			}
		}
		rows.add(cells...)
	}, targets...)
	return rows, err
}
