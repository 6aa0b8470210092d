package webhook

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"signpost/domain/analytics/conversion"
	"signpost/domain/analytics/visit"
)

// EventID points to a visit, a link event or a conversion. Events are not stored apart from those.
type EventID struct {
	// Row is a visit's id, or else that of a link event or a conversion, which share a counter.
	Row     int64
	IsVisit bool
}

// VisitEventID returns the id of a visit's event.
func VisitEventID(id visit.ID) EventID { return EventID{Row: int64(id), IsVisit: true} }

// LinkEventID returns the id of a link event.
func LinkEventID(id int64) EventID { return EventID{Row: id} }

// ConversionEventID returns the id of a conversion's event.
func ConversionEventID(id conversion.ID) EventID { return EventID{Row: int64(id)} }

func (id EventID) String() string {
	if id.IsVisit {
		return "visit_" + strconv.FormatInt(id.Row, 10)
	}
	return "link_" + strconv.FormatInt(id.Row, 10)
}

// FormatEventIDs writes ids as queues and logs store them, with a range for those that count up: "visit_7-9 link_2".
func FormatEventIDs(ids []EventID) string {
	var words []string
	for first := 0; first < len(ids); {
		last := first
		for last+1 < len(ids) && ids[last+1] == (EventID{ids[last].Row + 1, ids[last].IsVisit}) {
			last++
		}
		word := ids[first].String()
		if last > first {
			word += "-" + strconv.FormatInt(ids[last].Row, 10)
		}
		words, first = append(words, word), last+1
	}
	return strings.Join(words, " ")
}

// ParseEventIDs reads what FormatEventIDs wrote, up to MaxBatchSize ids.
func ParseEventIDs(text string) (ids []EventID, err error) {
	for word := range strings.FieldsSeq(text) {
		source, rows, _ := strings.Cut(word, "_")
		from, to, isRange := strings.Cut(rows, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseInt(from, 10, 64)
		last, lastErr := strconv.ParseInt(to, 10, 64)
		if firstErr != nil || lastErr != nil || source != "visit" && source != "link" || last < first {
			return nil, fmt.Errorf("%.50q is no event's id, nor a range of them", word)
		}
		if last-first >= int64(MaxBatchSize-len(ids)) {
			return nil, fmt.Errorf("a list of events may have %d ids", MaxBatchSize)
		}
		for step := range last - first + 1 {
			ids = append(ids, EventID{first + step, source == "visit"})
		}
	}
	return ids, nil
}

// batchID follows from the events alone, so a batch has the same id whenever it is sent, also across an upgrade.
// It hashes the steps from each row to the next, with those of link events counted below zero.
func batchID(ids []EventID) string {
	var steps []byte
	var previous int64
	for _, id := range ids {
		if !id.IsVisit {
			id.Row = -id.Row
		}
		steps, previous = binary.AppendVarint(steps, id.Row-previous), id.Row
	}
	sum := sha256.Sum256(steps)
	return "batch_" + hex.EncodeToString(sum[:16])
}
