package link

import (
	"encoding/json"

	"github.com/dustin/go-humanize"

	"signpost/domain/base/fault"
)

// Limits on links as a whole, in bytes of JSON. Those on single fields would add up to a megabyte for each.
const (
	MaxSpecBytes = 128 << 10
	// MaxPageBytes ends a page of links or of a link's history early.
	MaxPageBytes = 4 << 20
	// MaxBulkBytes bounds the stored links that one call reads to edit or delete them.
	MaxBulkBytes = 16 << 20
)

func checkBulkBytes(tx Tx, ids []ID) error {
	count, err := tx.CountWithin(ids, MaxBulkBytes)
	if err == nil && count < len(ids) {
		return fault.New(fault.TooLarge, "these links are larger than %s together; send fewer at a time", humanize.IBytes(MaxBulkBytes))
	}
	return err
}

// checkSize lets a link that is already over the limit be edited, as long as it does not grow past formerBytes.
func (s *Spec) checkSize(formerBytes int) error {
	encoded, err := json.Marshal(s)
	if err == nil && len(encoded) > max(MaxSpecBytes, formerBytes) {
		return fault.New(fault.Invalid, "the link is larger than %s as a whole", humanize.IBytes(MaxSpecBytes))
	}
	return err
}
