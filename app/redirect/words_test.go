package redirect

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEveryLanguageHasEveryPhrase(t *testing.T) {
	for _, said := range readDictionary().words {
		for field, phrase := range reflect.ValueOf(said).Fields() {
			assert.NotEmpty(t, phrase.String(), "%s in %s", field.Name, said.Language)
		}
		assert.Equal(t, 1, strings.Count(said.OpenNamed, "%s"), said.Language)
	}
}
