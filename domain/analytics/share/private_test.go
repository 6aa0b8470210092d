package share

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestUnguessableKeysAreToldFromChosenOnes(t *testing.T) {
	for _, key := range []string{
		"3f2a9c1e-7b4d-4e8a-9f10-2c6d8e0b5a77", "9f86d081884c7d659a2feaa0c55ad015", "invite-9F86D081884C7D65", "x7Kq2mPz9LwR4tYb8",
		"01ARZ3NDEKTSV4RRFFQ69G5FAV", "V1StGXR8_Z5jdHi6B-myT", "k3j9x0q2m7w1z8p4v6ta", "9f86d081884c7d659a2feaa0c55ad015/view",
	} {
		assert.True(t, looksUnguessable(key), key)
	}
	for _, key := range []string{"sale", "x7Kq2mP", "spring-sale-2024-q1-v2", "summernewsletter2024", "docs/getting-started-with-links"} {
		assert.False(t, looksUnguessable(key), key)
	}
}
