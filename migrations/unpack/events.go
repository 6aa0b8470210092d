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
	if err := unpackEventIDs(ctx, tx, "queued_batches", "id > %[2]d ORDER BY id"); err != nil {
		return fmt.Errorf("upgrading the webhook queue: %w", err)
	}
	if err := unpackEventIDs(ctx, tx, "attempts", "(endpoint_id, id) > (%d, %d) ORDER BY endpoint_id, id"); err != nil {
		return fmt.Errorf("upgrading the webhook log: %w", err)
	}
	return nil
}

// unpackEventIDs goes through a table by its primary key. after is a format for the rows that follow an endpoint and an id.
func unpackEventIDs(ctx context.Context, tx *sql.Tx, table, after string) error {
	var endpoint, id int64
	var packed []byte
	for {
		var rows []string
		next := fmt.Sprintf("SELECT endpoint_id, id, events FROM %s WHERE %s LIMIT %d", table, fmt.Sprintf(after, endpoint, id), rowsPerInsert)
		err := each(ctx, tx, next, func() {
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
