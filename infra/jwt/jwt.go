// Package jwt signs and verifies tokens. A token names a row and nothing more, so deleting the row revokes it.
package jwt

import (
	"time"

	"github.com/golang-jwt/jwt/v5"

	"signpost/domain/account"
)

// Signer implements account.Signer with HS256.
type Signer struct {
	secret []byte
}

// NewSigner returns a signer for the installation's secret.
func NewSigner(secret []byte) Signer {
	return Signer{secret: secret}
}

// Sign returns a token for a row. A zero expiresAt gives one that does not expire.
func (s Signer) Sign(purpose account.Purpose, id string, expiresAt time.Time) (string, error) {
	claims := jwt.RegisteredClaims{ID: id, Audience: jwt.ClaimStrings{string(purpose)}}
	if !expiresAt.IsZero() {
		claims.ExpiresAt = jwt.NewNumericDate(expiresAt)
	}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(s.secret)
}

// Verify returns the id in a genuine token for this purpose.
func (s Signer) Verify(purpose account.Purpose, token string) (string, error) {
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(token, &claims, func(*jwt.Token) (any, error) { return s.secret, nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}), jwt.WithAudience(string(purpose)), jwt.WithStrictDecoding())
	return claims.ID, err
}
