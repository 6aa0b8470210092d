package key

import (
	"crypto/rand"
	"math/big"
	"slices"
	"strings"

	"github.com/google/uuid"
)

// Scheme is a way to generate a key.
type Scheme string

// The schemes, as the API spells them.
const (
	SchemeSequence  Scheme = "sequence"
	SchemePrint     Scheme = "print"
	SchemeTiny      Scheme = "tiny"
	SchemeSnowflake Scheme = "snowflake"
	SchemeUUID      Scheme = "uuid"
	// SchemeUnguessable is what Firebase Dynamic Links made by default.
	SchemeUnguessable Scheme = "unguessable"
)

// Schemes lists every scheme, the default first.
var Schemes = []Scheme{SchemeSequence, SchemePrint, SchemeTiny, SchemeSnowflake, SchemeUUID, SchemeUnguessable}

const (
	base62 alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	base36 alphabet = "abcdefghijklmnopqrstuvwxyz0123456789"
	// printable leaves out i, l and o, which pass for digits, and u, which passes for v.
	printable alphabet = "abcdefghjkmnpqrstvwxyz0123456789"
)

// Sequence writes a link's id in base 62, with random characters that make its neighbours hard to guess.
func Sequence(id int64) Key {
	return Key{Text: base62.numbered(id)}
}

// SequenceIDs returns the ids for which Sequence could have generated a text. Only one of eight characters has two.
func SequenceIDs(text string) (ids []int64) {
	const longest = 9 // for 57 billion links
	if len(text) > longest || strings.Trim(text, string(base62)) != "" {
		return nil
	}
	for digits := len(text) - 3; digits > 0 && digits >= len(text)-4; digits-- {
		if digits+randomAfter(digits) == len(text) {
			ids = append(ids, base62.decode(text[:digits]))
		}
	}
	return ids
}

// Print is Sequence in an alphabet that survives being read off a poster.
func Print(id int64) Key {
	return Key{Text: printable.numbered(id), Matching: AnyLookAlike}
}

// Tiny generates four characters, and one more for every three clashes, since those show that the space is crowded.
func Tiny(clashes int) Key {
	return Key{Text: base36.random(4 + clashes/3)}
}

// UUID takes the first eight digits of a version 4 UUID, which are all random.
func UUID() Key {
	return Key{Text: uuid.NewString()[:8]}
}

// Unguessable generates 17 characters, about 101 bits.
func Unguessable() Key {
	return Key{Text: base62.random(17)}
}

type alphabet string

func (a alphabet) numbered(id int64) string {
	prefix := a.encode(id)
	return prefix + a.random(randomAfter(len(prefix)))
}

// randomAfter returns how many random characters follow an id. It drops one when the id grows to five digits,
// so that keys stay within eight characters for longer.
func randomAfter(digits int) int {
	if digits > 4 {
		return 3
	}
	return 4
}

func (a alphabet) decode(digits string) (number int64) {
	for i := range len(digits) {
		number = number*int64(len(a)) + int64(strings.IndexByte(string(a), digits[i])) + 1
	}
	return number
}

// encode writes a positive number in bijective numeration, which has no zero and so wastes no string.
func (a alphabet) encode(number int64) string {
	base := int64(len(a))
	var digits []byte
	for ; number > 0; number = (number - 1) / base {
		digits = append(digits, a[(number-1)%base])
	}
	slices.Reverse(digits)
	return string(digits)
}

func (a alphabet) random(length int) string {
	base := big.NewInt(int64(len(a)))
	digits := make([]byte, length)
	for i := range digits {
		digit, _ := rand.Int(rand.Reader, base) // rand.Reader never fails
		digits[i] = a[digit.Int64()]
	}
	return string(digits)
}
