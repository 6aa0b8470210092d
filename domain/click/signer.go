package click

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"time"
)

const (
	expiryBytes = 4
	macBytes    = 12
)

// signer signs the tokens that travel with a visitor, so that issuing one writes nothing.
// They are far shorter than JWTs, since they end up in a clipboard and inside other URLs.
type signer struct {
	key []byte
}

func newSigner(secret []byte) signer {
	return signer{key: signer{key: secret}.mac(nil, "markers")}
}

// sign returns a token that verifies only for the same purpose. The purpose is not part of it.
func (s signer) sign(content []byte, purpose string, expiresAt time.Time) string {
	signed := binary.BigEndian.AppendUint32(content, uint32(expiresAt.Unix()))
	return base64.RawURLEncoding.EncodeToString(append(signed, s.mac(signed, purpose)[:macBytes]...))
}

func (s signer) verify(token, purpose string, now time.Time) (content []byte, expiresAt time.Time, ok bool) {
	raw, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil || len(raw) < expiryBytes+macBytes {
		return nil, time.Time{}, false
	}
	signed, mac := raw[:len(raw)-macBytes], raw[len(raw)-macBytes:]
	content, expiry := signed[:len(signed)-expiryBytes], signed[len(signed)-expiryBytes:]
	expiresAt = time.Unix(int64(binary.BigEndian.Uint32(expiry)), 0)
	return content, expiresAt, hmac.Equal(mac, s.mac(signed, purpose)[:macBytes]) && now.Before(expiresAt)
}

func (s signer) mac(signed []byte, purpose string) []byte {
	digest := hmac.New(sha256.New, s.key)
	digest.Write([]byte(purpose + "\x00"))
	digest.Write(signed)
	return digest.Sum(nil)
}
