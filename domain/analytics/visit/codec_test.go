package visit

import (
	"encoding/hex"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"signpost/domain/base/plaintext"
	"signpost/e2e/seeded"
)

func TestARecordReadsBackAsWritten(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		written := Record{Visitor: rapid.Uint64().Draw(t, "visitor"), Facts: Facts{Bot: rapid.Bool().Draw(t, "bot"), QR: rapid.Bool().Draw(t, "qr")}}
		var millis int64
		for _, number := range written.numbers(&millis) {
			*number = rapid.Int64Range(0, 1<<45).Draw(t, "number")
		}
		written.At = time.UnixMilli(millis).UTC()
		for _, text := range written.texts() {
			*text = string(rapid.SliceOf(rapid.Byte()).Draw(t, "text"))
		}

		var read Record
		require.NoError(t, decoder{}.decode(written.appendTo(nil), &read))
		for _, text := range written.texts() {
			*text = plaintext.Storable(*text)
		}
		require.Equal(t, written, read)
	})
}

// A journal written by one release is read by the next.
func TestVersionOneStaysReadable(t *testing.T) {
	data, err := hex.DecodeString("0103" + "0900000000000000" + "d00f020406" + "03776562" + "03696f73" + "016101620163016401650166016701680169")
	require.NoError(t, err)
	var read Record
	require.NoError(t, decoder{}.decode(data, &read))
	require.Equal(t, Record{WorkspaceID: 2, EndpointID: 3, Visitor: 9, Facts: Facts{
		At: time.Unix(1, 0).UTC(), LinkID: 1, Kind: Web, Platform: "ios", Bot: true, QR: true, UserAgent: "a", OS: "b", Browser: "c",
		InApp: "d", Destination: "e", Variant: "f", Referrer: "g", Country: "h", Language: "i",
	}}, read)
}

func FuzzDecode(f *testing.F) {
	f.Add((&Record{Facts: Facts{UserAgent: "\xff\x00"}}).appendTo(nil))
	f.Add([]byte{recordVersion, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 0xff, 0x7f})
	f.Fuzz(func(t *testing.T, data []byte) {
		var read Record
		if (decoder{}).decode(data, &read) != nil {
			return
		}
		for _, text := range read.texts() {
			require.True(t, utf8.ValidString(*text))
			require.NotContains(t, *text, "\x00")
		}
	})
}
