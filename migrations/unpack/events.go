package unpack

import (
	"context"
	"database/sql"
	"encoding/binary"
	"fmt"
	"strings"

	"signpost/domain/webhook"
)

// EventIDs writes out the packed lists of the webhook queue and of its log.
func EventIDs(ctx context.Context, tx *sql.Tx) error {
	for _, table := range []string{"queued_batches", "attempts"} {
		if err := unpackEventIDs(ctx, tx, table); err != nil {
			return fmt.Errorf("upgrading the events in %s: %w", table, err)
		}
	}
	return nil
}

func unpackEventIDs(ctx context.Context, tx *sql.Tx, table string) error {
	var endpoint, id int64
	var packed []byte
	for {
		var rows []string
		err := each(ctx, tx, fmt.Sprintf(
			"SELECT endpoint_id, id, events FROM %s WHERE (endpoint_id, id) > (%d, %d) ORDER BY endpoint_id, id LIMIT %d",
			table, endpoint, id, rowsPerInsert,
		), func() {
			rows = append(rows, fmt.Sprintf("(%d, %d, '%s')", endpoint, id, webhook.FormatEventIDs(readEventIDs(packed))))
		}, &endpoint, &id, &packed)
		if err != nil || len(rows) == 0 {
			return err
		}
		_, err = tx.ExecContext(ctx, "UPDATE "+table+" SET event_ids = column3 FROM (VALUES "+strings.Join(rows, ", ")+
			") AS unpacked WHERE endpoint_id = column1 AND id = column2")
		if err != nil {
			return err
		}
	}
}

// readEventIDs reads varints, each the step from the id before. A link event's id is below zero.
func readEventIDs(packed []byte) (ids []webhook.EventID) {
	for id := int64(0); ; {
		step, width := binary.Varint(packed)
		if width <= 0 {
			return ids
		}
		id, packed = id+step, packed[width:]
		ids = append(ids, webhook.EventID{Row: max(id, -id), IsVisit: id > 0})
	}
}
