package linkstore

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"

	"signpost/domain/link"
	"signpost/domain/transfer"
	"signpost/infra/store/db"
)

// insertImportBatch notes the entries, which were stored together, if an import made them.
func (t linkTx) insertImportBatch(entries []*link.Entry) error {
	first, last := entries[0], entries[len(entries)-1]
	if first.ImportID == 0 {
		return nil
	}
	// The import is gone if its workspace has just been deleted.
	return t.Exec(`
		INSERT INTO import_batches (import_id, first_link_id, last_link_id, stored_at)
		SELECT id, CAST(? AS BIGINT), CAST(? AS BIGINT), CAST(? AS BIGINT) FROM imports WHERE id = ?`,
		first.ID, last.ID, db.MillisOf(first.UpdatedAt), first.ImportID).Error
}

// ImportBatches implements transfer.Store.
func (s *Store) ImportBatches(ctx context.Context, id transfer.ID) (batches []link.ImportBatch, err error) {
	var first, last link.ID
	var at db.Millis
	query := s.Read(ctx).Raw("SELECT first_link_id, last_link_id, stored_at FROM import_batches WHERE import_id = ?", id)
	err = s.ScanEach(query, func() {
		batches = append(batches, link.ImportBatch{First: first, Last: last, StoredAt: at.Time()})
	}, &first, &last, &at)
	return batches, err
}

// TargetsInSlots implements transfer.Store.
func (s *Store) TargetsInSlots(ctx context.Context, slots []link.Slot) (map[link.Slot][]transfer.Target, error) {
	targets := make(map[link.Slot][]transfer.Target, len(slots))
	for domain, folds := range foldsByDomain(slots) {
		slot := link.Slot{DomainID: domain}
		var target transfer.Target
		var spec sql.RawBytes
		var decodeErr error
		err := s.ScanEach(s.Read(ctx).Raw(`
			SELECT k.fold, k.key, k.matching, `+isDisabled("l")+`, l.spec
			FROM link_keys k JOIN links l ON l.id = k.link_id
			WHERE k.domain_id = ? AND ? AND NOT l.deleted`, domain, s.InTexts("k.fold", folds)),
			func() {
				var stored struct {
					URL string `json:"url"`
				}
				decodeErr = cmp.Or(decodeErr, json.Unmarshal(spec, &stored))
				target.URL = stored.URL
				targets[slot] = append(targets[slot], target)
			}, &slot.Fold, &target.Key.Text, &target.Key.Matching, &target.Disabled, &spec)
		if err := cmp.Or(err, decodeErr); err != nil {
			return nil, err
		}
	}
	return targets, nil
}
