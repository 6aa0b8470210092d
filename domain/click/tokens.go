package click

import (
	"crypto/hmac"
	"crypto/rand"
	"encoding/binary"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"signpost/domain/base/limit"
	"signpost/domain/link"
	"signpost/domain/link/key"
)

const (
	// resumeLifetime is time to change browsers, or to come back from the store.
	resumeLifetime = 10 * time.Minute
	// installLifetime is as long as Google Play keeps a referrer.
	installLifetime = 90 * 24 * time.Hour
	// maxCarriedQueryBytes keeps a store's URL short enough for browsers and apps to hand on, and a code easy to scan.
	maxCarriedQueryBytes = 1024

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

func nonceFromNumber(number int64) []byte {
	return binary.BigEndian.AppendUint64(nil, uint64(number))
}

// countedVisit is what a token needs to let a visit go on elsewhere.
type countedVisit struct {
	nonce   []byte
	clickID string
}

// seen says that a visit has been counted, so that a reload or a change of browser does not count it again.
// It grants no access, and is valid only from the same network address, so a forwarded URL counts as a new click.
func (s signer) seen(l *link.Link, client netip.Addr, visit countedVisit, now time.Time) string {
	return s.sign(slices.Concat(visit.nonce, []byte(visit.clickID)), seenPurpose(l, client), now.Add(resumeLifetime))
}

// readSeen returns the zero visit for an invalid token.
func (s signer) readSeen(token string, l *link.Link, client netip.Addr, now time.Time) countedVisit {
	if token == "" {
		return countedVisit{}
	}
	content, _, ok := s.verify(token, seenPurpose(l, client), now)
	if !ok {
		return countedVisit{}
	}
	return countedVisit{nonce: content[:nonceBytes], clickID: string(content[nonceBytes:])}
}

func seenPurpose(l *link.Link, client netip.Addr) string {
	return "seen " + l.ID.String() + " " + limit.Client(client).String()
}

// pass lets one more browser, or the app, past a link's password and cap. It is the way out of an in-app browser.
type pass struct {
	visit countedVisit
	// id is redeemed, which is what makes the pass work once.
	id        int64
	grant     int64
	expiresAt time.Time
}

func (s signer) pass(l *link.Link, visit countedVisit, grant int64, now time.Time) string {
	content := slices.Concat(visit.nonce, newNonce(), nonceFromNumber(grant), []byte(visit.clickID))
	return s.sign(content, guardPurpose("pass", l), now.Add(resumeLifetime))
}

func (s signer) readPass(token string, l *link.Link, now time.Time) (pass, bool) {
	content, expiresAt, ok := s.verify(token, guardPurpose("pass", l), now)
	if !ok {
		return pass{}, false
	}
	return pass{
		visit: countedVisit{nonce: content[:nonceBytes], clickID: string(content[3*nonceBytes:])},
		id:    nonceNumber(content[nonceBytes:]), grant: nonceNumber(content[2*nonceBytes:]), expiresAt: expiresAt,
	}, true
}

// unlocked goes into a cookie, and says that this browser has just given the link's password.
func (s signer) unlocked(l *link.Link, grant int64, now time.Time) string {
	return s.sign(nonceFromNumber(grant), guardPurpose("unlocked", l), now.Add(resumeLifetime))
}

func (s signer) readUnlocked(token string, l *link.Link, now time.Time) (grant int64, ok bool) {
	content, _, ok := s.verify(token, guardPurpose("unlocked", l), now)
	if !ok {
		return nonceNumber(newNonce()), false
	}
	return nonceNumber(content), true
}

// guardPurpose includes the password's hash, so that changing the password invalidates the tokens.
func guardPurpose(kind string, l *link.Link) string {
	return kind + " " + l.ID.String() + " " + l.PasswordHash
}

// installToken carries a click through an app store. Its form is fixed, since a token lasts for months.
type installToken struct {
	link     link.ID
	nonce    int64
	password []byte
	installPayload
	expiresAt time.Time
}

// installPayload is what an installed app would have learnt from the click.
type installPayload struct {
	query, clickID, variant string
	params                  key.Values
}

// encode puts a # between the fields, which no query holds. New fields go at the end, and empty ones there are left out.
func (c installPayload) encode() string {
	fields := []string{truncateQuery(c.query, maxCarriedQueryBytes), c.clickID, c.variant, c.params.Query()}
	return strings.TrimRight(strings.Join(fields, "#"), "#")
}

func decodeInstallPayload(text string) (c installPayload) {
	for _, field := range []*string{&c.query, &c.clickID, &c.variant} {
		*field, text, _ = strings.Cut(text, "#")
	}
	c.params = firstValues(text)
	return c
}

// truncateQuery cuts a query to a length, between two of its pairs.
func truncateQuery(query string, maxBytes int) string {
	if len(query) <= maxBytes {
		return query
	}
	return query[:max(0, strings.LastIndexByte(query[:maxBytes+1], '&'))]
}

// firstValues reads a query. Of a name that is repeated it keeps the first value.
func firstValues(query string) map[string]string {
	values, _ := url.ParseQuery(query) // a pair that does not parse holds no value
	first := make(map[string]string, len(values))
	for name := range values {
		first[name] = values.Get(name)
	}
	return first
}

// install takes the visit's nonce, so that one visit is worth one install however often it resumes.
func (s signer) install(l *link.Link, visitNonce []byte, click installPayload, now time.Time) string {
	content := binary.AppendUvarint(slices.Concat(visitNonce, s.passwordStamp(l)), uint64(l.ID))
	return s.sign(append(content, click.encode()...), "install", now.Add(installLifetime))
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
		installPayload: decodeInstallPayload(string(rest[width:])), expiresAt: expiresAt,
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
