package redirect

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryLanguageHasEveryPhrase(t *testing.T) {
	dictionary, err := readDictionary()
	require.NoError(t, err)
	for _, said := range dictionary.words {
		for field, phrase := range reflect.ValueOf(said).Fields() {
			assert.NotEmpty(t, phrase.String(), "%s in %s", field.Name, said.Language)
		}
		assert.Equal(t, 1, strings.Count(said.OpenNamed, "%s"), said.Language)
	}
}
