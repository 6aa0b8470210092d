package web

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestErrorsUseTheWordsOfTheForm(t *testing.T) {
	for _, each := range []struct{ field, message, want string }{
		{"expiresAt", "must be after startsAt", "Expiry must be after Start."},
		{"rules[1].until", "must be after rules[1].from", "Rule 2 until must be after Rule 2 from."},
		{"", "leave keyPrefixes out", "Leave Key prefixes out."},
		{"data", `holds "startsAt", which is not like name=value`, `Custom data holds "startsAt", which is not like name=value.`},
		{"url", "leads to shop.example/startsAt on an iPad", "Destination leads to shop.example/startsAt on an iPad."},
	} {
		assert.Equal(t, each.want, FieldSentence(each.field, each.message))
	}
}
