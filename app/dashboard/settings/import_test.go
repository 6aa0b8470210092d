package settings

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"signpost/domain/transfer/linkfile"
)

func TestAFailedRowNamesItsFieldAsTheMenuDoes(t *testing.T) {
	columns := []linkfile.Column{{Name: "Ziel", Field: "url"}, {Name: "title", Field: "clicks"}}
	for reason, want := range map[string]string{
		"url: is empty": "Destination: is empty", "title: is no count": "title: is no count", "Ziel: is no URL": "Ziel: is no URL", "is cut": "is cut",
	} {
		assert.Equal(t, want, withFieldLabel(reason, columns))
	}
}
