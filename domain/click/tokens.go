package click

import (
	"crypto/hmac"
	"crypto/rand"
	"encoding/binary"
	"net/netip"
	"slices"
	"strings"
	"time"

	"signpost/domain/base/limit"
	"signpost/domain/link"
)

const (
	// resumeLifetime is time to change browsers, or to come back from the store.
	resumeLifetime = 10 * time.Minute
	// installLifetime is as long as Google Play keeps a referrer.
	installLifetime = 90 * 24 * time.Hour
	// maxInstallQueryBytes keeps a store's URL short enough for browsers and apps to hand on.
	maxInstallQueryBytes = 1024

	nonceBytes = 8
	stampBytes = 4
)

func newNonce() []byte {
	nonce := make([]byte, nonceBytes)
	rand.Read(nonce)
	return nonce
}

func nonceNumber(nonce []byte) int64 {
	return int64(binary.BigEndian.Uint64(nonce))
}

func numberNonce(number int64) []byte {
	return binary.BigEndian.AppendUint64(nil, uint64(number))
}

// seen says that a visit has been counted, so that a reload or a change of browser does not count it again.
// It opens nothing. It holds for the same network address only, so whoever is sent the URL counts as a click.
func (s signer) seen(l *link.Link, client netip.Addr, visitNonce []byte, now time.Time) string {
	return s.sign(slices.Clone(visitNonce), seenPurpose(l, client), now.Add(resumeLifetime))
}

// readSeen returns the visit's nonce, or nil.
func (s signer) readSeen(token string, l *link.Link, client netip.Addr, now time.Time) []byte {
	if token == "" {
		return nil
	}
	if visitNonce, _, ok := s.verify(token, seenPurpose(l, client), now); ok {
		return visitNonce
	}
	return nil
}

func seenPurpose(l *link.Link, client netip.Addr) string {
	return "seen " + l.ID.String() + " " + limit.Client(client).String()
}

// pass lets one more browser, or the app, past a link's password and cap. It is the way out of an in-app browser.
type pass struct {
	visitNonce []byte
	// id is redeemed, which is what makes the pass work once.
	id        int64
	grant     int64
	expiresAt time.Time
}

func (s signer) pass(l *link.Link, visitNonce []byte, grant int64, now time.Time) string {
	return s.sign(slices.Concat(visitNonce, newNonce(), numberNonce(grant)), guardPurpose("pass", l), now.Add(resumeLifetime))
}

func (s signer) readPass(token string, l *link.Link, now time.Time) (pass, bool) {
	content, expiresAt, ok := s.verify(token, guardPurpose("pass", l), now)
	if !ok {
		return pass{}, false
	}
	return pass{
		visitNonce: content[:nonceBytes], id: nonceNumber(content[nonceBytes:]), grant: nonceNumber(content[2*nonceBytes:]), expiresAt: expiresAt,
	}, true
}

// unlocked goes into a cookie, and says that this browser has just given the link's password.
func (s signer) unlocked(l *link.Link, grant int64, now time.Time) string {
	return s.sign(numberNonce(grant), guardPurpose("unlocked", l), now.Add(resumeLifetime))
}

func (s signer) readUnlocked(token string, l *link.Link, now time.Time) (grant int64, ok bool) {
	content, _, ok := s.verify(token, guardPurpose("unlocked", l), now)
	if !ok {
		return nonceNumber(newNonce()), false
	}
	return nonceNumber(content), true
}

// guardPurpose makes a new password end the tokens of the old one.
func guardPurpose(kind string, l *link.Link) string {
	return kind + " " + l.ID.String() + " " + l.PasswordHash
}

// installToken carries a click through an app store. Its form is fixed, since a token lasts for months.
type installToken struct {
	link     link.ID
	nonce    int64
	password []byte
	// query is what the link would have forwarded to an installed app.
	query     string
	expiresAt time.Time
}

// install takes the visit's nonce, so that one visit is worth one install however often it resumes.
func (s signer) install(l *link.Link, visitNonce []byte, query string, now time.Time) string {
	if len(query) > maxInstallQueryBytes {
		query = query[:max(0, strings.LastIndexByte(query[:maxInstallQueryBytes+1], '&'))] // whole pairs only
	}
	content := binary.AppendUvarint(slices.Concat(visitNonce, s.passwordStamp(l)), uint64(l.ID))
	return s.sign(append(content, query...), "install", now.Add(installLifetime))
}

func (s signer) readInstall(token string, now time.Time) (installToken, bool) {
	content, expiresAt, ok := s.verify(token, "install", now)
	if !ok {
		return installToken{}, false
	}
	rest := content[nonceBytes+stampBytes:]
	id, width := binary.Uvarint(rest)
	return installToken{
		link: link.ID(id), nonce: nonceNumber(content), password: content[nonceBytes:][:stampBytes],
		query: string(rest[width:]), expiresAt: expiresAt,
	}, true
}

// unlocks reports whether the link has no password, or still the one that the token's click gave.
func (s signer) unlocks(token installToken, l *link.Link) bool {
	return l.PasswordHash == "" || hmac.Equal(token.password, s.passwordStamp(l))
}

// passwordStamp goes inside a token rather than into its purpose, so that a forged one is refused before any link is read.
func (s signer) passwordStamp(l *link.Link) []byte {
	if l.PasswordHash == "" {
		return make([]byte, stampBytes)
	}
	return s.mac([]byte(l.PasswordHash), "password")[:stampBytes]
}
