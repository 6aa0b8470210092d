package visit

import (
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"signpost/domain/base/plaintext"
)

// A record is a version byte, a byte of flags, the visitor in 8 bytes, then varints and texts with a length
// in front. Journals outlive a release, so fields are only ever added at the end, under a new version.
const (
	recordVersion       = 2
	numbersOfVersionOne = 4
	textsOfVersionOne   = 11
	recordHead          = 10

	flagBot = 1 << 0
	flagQR  = 1 << 1
)

var errBadRecord = errors.New("not a visit record of a known version")

// CheckVersion refuses a record that a later release wrote. Skipping it would lose a click.
func CheckVersion(record []byte) error {
	if len(record) > 0 && record[0] > recordVersion {
		return fmt.Errorf("it holds visits in format %d, from a later release, and this one reads up to %d; "+
			"run that release until it has stored them", record[0], recordVersion)
	}
	return nil
}

func (r *Record) numbers(millis *int64) [5]*int64 {
	return [...]*int64{millis, (*int64)(&r.LinkID), (*int64)(&r.WorkspaceID), (*int64)(&r.EndpointID), (*int64)(&r.DaysAhead)}
}

func (r *Record) texts() [21]*string {
	return [...]*string{
		(*string)(&r.Kind), (*string)(&r.Platform), &r.UserAgent, &r.OS, &r.Browser, &r.InApp,
		&r.Destination, &r.Variant, &r.Referrer, &r.Country, &r.Language,
		&r.UTM.Source, &r.UTM.Medium, &r.UTM.Campaign, &r.UTM.Term, &r.UTM.Content,
		&r.Region, &r.City, &r.ClickID, &r.SharedBy, (*string)(&r.Params),
	}
}

func (r *Record) appendTo(buffer []byte) []byte {
	var flags byte
	if r.Bot {
		flags |= flagBot
	}
	if r.QR {
		flags |= flagQR
	}
	buffer = binary.LittleEndian.AppendUint64(append(buffer, recordVersion, flags), r.Visitor)
	millis := r.At.UnixMilli()
	for _, number := range r.numbers(&millis) {
		buffer = binary.AppendVarint(buffer, *number)
	}
	for _, text := range r.texts() {
		buffer = append(binary.AppendUvarint(buffer, uint64(len(*text))), *text...)
	}
	return buffer
}

// decoder reads the records of one batch. Their texts repeat, so each is copied and checked only once.
type decoder map[string]string

func (d decoder) decode(data []byte, into *Record) error {
	if len(data) < recordHead || data[0] < 1 || data[0] > recordVersion {
		return errBadRecord
	}
	version := data[0]
	into.Bot, into.QR = data[1]&flagBot != 0, data[1]&flagQR != 0
	into.Visitor = binary.LittleEndian.Uint64(data[2:])
	data = data[recordHead:]

	var millis int64
	for i, number := range into.numbers(&millis) {
		if version == 1 && i == numbersOfVersionOne {
			break
		}
		value, width := binary.Varint(data)
		if width <= 0 {
			return errBadRecord
		}
		*number, data = value, data[width:]
	}
	into.At = time.UnixMilli(millis).UTC()

	for i, text := range into.texts() {
		if version == 1 && i == textsOfVersionOne {
			into.UTM.FillFrom(into.Destination)
			break
		}
		length, width := binary.Uvarint(data)
		if width <= 0 || length > uint64(len(data)-width) {
			return errBadRecord
		}
		data = data[width:]
		*text, data = d.text(data[:length]), data[length:]
	}
	return nil
}

func (d decoder) text(raw []byte) string {
	if len(raw) == 0 {
		return ""
	}
	text, known := d[string(raw)]
	if !known {
		copied := string(raw)
		text = plaintext.Storable(copied)
		d[copied] = text
	}
	return text
}
