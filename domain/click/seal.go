package click

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"slices"
	"time"

	"signpost/domain/agent"
	"signpost/domain/link"
)

const (
	// seenLifetime is time to change browsers. Until then the marker is worth the destination, which its holder has seen.
	seenLifetime = 10 * time.Minute
	// installLifetime is as long as Google Play keeps a referrer.
	installLifetime = 90 * 24 * time.Hour

	nonceBytes  = 8
	stampBytes  = 4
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

// seen is bound to the link, its password and the platform, and to nothing about the visitor.
func (s sealer) seen(l *link.Link, platform agent.Platform, now time.Time) (marker string, nonce []byte) {
	nonce = make([]byte, nonceBytes)
	rand.Read(nonce)
	return s.seal(nonce, seenPurpose(l, platform), now.Add(seenLifetime)), nonce
}

func (s sealer) readSeen(marker string, l *link.Link, platform agent.Platform, now time.Time) (nonce []byte, ok bool) {
	if marker == "" {
		return nil, false
	}
	nonce, _, ok = s.open(marker, seenPurpose(l, platform), now)
	return nonce, ok
}

func seenPurpose(l *link.Link, platform agent.Platform) string {
	return "seen " + l.ID.String() + " " + string(platform) + " " + l.PasswordHash
}

type installToken struct {
	link      link.ID
	nonce     int64
	password  []byte
	expiresAt time.Time
}

// install takes the nonce of the visit's seen marker, so that one visit is worth one install however often it resumes.
func (s sealer) install(l *link.Link, nonce []byte, now time.Time) string {
	content := binary.AppendUvarint(slices.Concat(nonce, s.passwordStamp(l)), uint64(l.ID))
	return s.seal(content, "install", now.Add(installLifetime))
}

func (s sealer) readInstall(token string, now time.Time) (installToken, bool) {
	content, expiresAt, ok := s.open(token, "install", now)
	if !ok {
		return installToken{}, false
	}
	id, _ := binary.Uvarint(content[nonceBytes+stampBytes:])
	return installToken{
		link: link.ID(id), nonce: int64(binary.BigEndian.Uint64(content)), password: content[nonceBytes:][:stampBytes], expiresAt: expiresAt,
	}, true
}

// unlocks reports whether the link has no password, or still the one that the token's click gave.
func (s sealer) unlocks(token installToken, l *link.Link) bool {
	return l.PasswordHash == "" || hmac.Equal(token.password, s.passwordStamp(l))
}

// passwordStamp goes inside a token rather than into its purpose, so that a forged one is refused before any link is read.
func (s sealer) passwordStamp(l *link.Link) []byte {
	if l.PasswordHash == "" {
		return make([]byte, stampBytes)
	}
	return s.mac([]byte(l.PasswordHash), "password")[:stampBytes]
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
