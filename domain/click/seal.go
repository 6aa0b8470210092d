package click

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"time"

	"signpost/domain/agent"
	"signpost/domain/link"
)

const (
	// seenLifetime is time to change browsers. Until then the marker is worth the destination, which its holder has seen.
	seenLifetime = 10 * time.Minute
	// installLifetime is as long as Google Play keeps a referrer.
	installLifetime = 90 * 24 * time.Hour

	expiryBytes = 4
	macBytes    = 12
)

// sealer signs the markers that travel with a visitor, so that issuing one writes nothing.
// They are far shorter than JWTs, since they end up in a clipboard and inside other URLs.
type sealer struct {
	key []byte
}

func newSealer(secret []byte) sealer {
	return sealer{key: sealer{key: secret}.mac(nil, "markers")}
}

// seen is bound to the link, its password and the platform, and to nothing that would tell visitors apart.
func (s sealer) seen(l *link.Link, platform agent.Platform, now time.Time) string {
	return s.seal(nil, seenPurpose(l, platform), now.Add(seenLifetime))
}

func (s sealer) wasSeen(marker string, l *link.Link, platform agent.Platform, now time.Time) bool {
	_, _, ok := s.open(marker, seenPurpose(l, platform), now)
	return ok
}

func seenPurpose(l *link.Link, platform agent.Platform) string {
	return "seen " + l.ID.String() + " " + string(platform) + " " + l.PasswordHash
}

type installToken struct {
	link      link.ID
	nonce     int64
	expiresAt time.Time
}

func (s sealer) install(id link.ID, now time.Time) string {
	nonce := make([]byte, 8)
	rand.Read(nonce)
	return s.seal(binary.AppendUvarint(nonce, uint64(id)), "install", now.Add(installLifetime))
}

func (s sealer) readInstall(token string, now time.Time) (installToken, bool) {
	content, expiresAt, ok := s.open(token, "install", now)
	if !ok {
		return installToken{}, false
	}
	id, _ := binary.Uvarint(content[8:])
	return installToken{link: link.ID(id), nonce: int64(binary.BigEndian.Uint64(content)), expiresAt: expiresAt}, true
}

func (s sealer) seal(content []byte, purpose string, expiresAt time.Time) string {
	signed := binary.BigEndian.AppendUint32(content, uint32(expiresAt.Unix()))
	return base64.RawURLEncoding.EncodeToString(append(signed, s.mac(signed, purpose)[:macBytes]...))
}

func (s sealer) open(marker, purpose string, now time.Time) (content []byte, expiresAt time.Time, ok bool) {
	raw, err := base64.RawURLEncoding.DecodeString(marker)
	if err != nil || len(raw) < expiryBytes+macBytes {
		return nil, time.Time{}, false
	}
	signed, mac := raw[:len(raw)-macBytes], raw[len(raw)-macBytes:]
	content, expiry := signed[:len(signed)-expiryBytes], signed[len(signed)-expiryBytes:]
	expiresAt = time.Unix(int64(binary.BigEndian.Uint32(expiry)), 0)
	return content, expiresAt, hmac.Equal(mac, s.mac(signed, purpose)[:macBytes]) && now.Before(expiresAt)
}

func (s sealer) mac(signed []byte, purpose string) []byte {
	digest := hmac.New(sha256.New, s.key)
	digest.Write([]byte(purpose + "\x00"))
	digest.Write(signed)
	return digest.Sum(nil)
}
