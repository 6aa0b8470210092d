package oidc

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGoogleVouchesOnlyForAddressesThatItHosts(t *testing.T) {
	for token, verified := range map[string]bool{
		`{"email": "ada@shop.example", "email_verified": true, "hd": "shop.example"}`:   true,
		`{"email": "ada@shop.example", "email_verified": "true", "hd": "shop.example"}`: true,
		`{"email": "ada@gmail.com", "email_verified": true}`:                            true,
		`{"email": "ada@shop.example", "email_verified": true}`:                         false,
		`{"email": "ada@shop.example", "email_verified": false, "hd": "shop.example"}`:  false,
	} {
		var said claims
		require.NoError(t, json.Unmarshal([]byte(token), &said))
		assert.Equal(t, verified, said.verifiesEmail(googleIssuer), token)
	}
}
