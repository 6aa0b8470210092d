package unpack

import (
	"encoding/binary"
	"errors"
)

// The fields of a visit that are ids of texts. A block holds them in this order. A roll-up numbers them the same,
// up to fieldDestination, and has the referrer's host next.
const (
	fieldPlatform = iota
	fieldOS
	fieldBrowser
	fieldInApp
	fieldCountry
	fieldLanguage
	fieldVariant
	fieldDestination
	fieldUserAgent
	fieldReferrer
	blockFields

	fieldReferrerHost = fieldDestination + 1
	rollUpFields      = fieldReferrerHost + 1
)

// fieldColumns are the new columns of a roll-up's fields.
const fieldColumns = "platform, os, browser, in_app, country, language, variant, destination_id, referrer_site"

// The bits of a visit's flags. The two after them hold an index into kinds.
const (
	flagBot = 1 << iota
	flagQR
	flagKindUnit
)

var kinds = []string{"web", "open", "install"}

var errBadBlock = errors.New("a block of visits is damaged; restore the database from a backup")

type packedVisit struct {
	id, at, link, flags int64
	texts               [blockFields]int64
}

func (v *packedVisit) kind() string { return kinds[v.flags/flagKindUnit] }
func (v *packedVisit) bot() bool    { return v.flags&flagBot != 0 }
func (v *packedVisit) qr() bool     { return v.flags&flagQR != 0 }

// readBlock appends a block's visits. After a version byte, each is a run of varints: the steps in id and in time
// from the visit before, its link, its flags, and its texts.
func readBlock(visits []packedVisit, block []byte) ([]packedVisit, error) {
	const version = 1
	if len(block) == 0 || block[0] != version {
		return nil, errBadBlock
	}
	var v packedVisit
	var numbers [4 + blockFields]int64
	for block = block[1:]; len(block) > 0; visits = append(visits, v) {
		for i := range numbers {
			number, width := binary.Varint(block)
			if width <= 0 {
				return nil, errBadBlock
			}
			numbers[i], block = number, block[width:]
		}
		v = packedVisit{id: v.id + numbers[0], at: v.at + numbers[1], link: numbers[2], flags: numbers[3], texts: [blockFields]int64(numbers[4:])}
		if v.flags < 0 || v.flags/flagKindUnit >= int64(len(kinds)) {
			return nil, errBadBlock
		}
	}
	return visits, nil
}

// clicksByText holds, for each field of a roll-up, the clicks of each text's id. Clicks with no value are left out.
type clicksByText [rollUpFields]map[int64]int64

// readTally reads a roll-up's pairs of varints: the step from the key before, and the clicks.
// A key is a text's id, and then the field in four bits.
func readTally(tally []byte) (clicks clicksByText) {
	const fieldBits = 4
	for key := uint64(0); ; {
		step, stepWidth := binary.Uvarint(tally)
		count, countWidth := binary.Uvarint(tally[max(stepWidth, 0):])
		if stepWidth <= 0 || countWidth <= 0 {
			return clicks
		}
		key, tally = key+step, tally[stepWidth+countWidth:]
		if field := key & (1<<fieldBits - 1); field < rollUpFields {
			if clicks[field] == nil {
				clicks[field] = map[int64]int64{}
			}
			clicks[field][int64(key>>fieldBits)] = int64(count)
		}
	}
}
