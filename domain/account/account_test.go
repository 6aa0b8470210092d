package account_test

import (
	"context"
	"net/netip"
	"regexp"
	"sync"
	"testing"
	"time"

	golangjwt "github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/infra/jwt"
	"signpost/infra/store"
	"signpost/infra/store/storetest"
)

var (
	client      = netip.MustParseAddr("203.0.113.9")
	tokenInText = regexp.MustCompile(`/-/\w+/(\S+)`)
)

// inbox holds the token in the last mail to each address.
type inbox map[string]string

func (i inbox) Send(_ context.Context, to, _, text string) error {
	i[to] = tokenInText.FindStringSubmatch(text)[1]
	return nil
}

type fixture struct {
	*account.Service
	t      *testing.T
	store  *store.Stores
	signer jwt.Signer
	inbox  inbox
}

func start(t *testing.T, openSignup bool) *fixture {
	t.Parallel()
	f := &fixture{t: t, store: storetest.Open(t), inbox: inbox{}}
	f.signer = jwt.NewSigner(f.store.Instance().TokenSecret)
	f.Service = account.NewService(f.store.Accounts, f.store.Accounts, f.signer, f.inbox, storetest.Audit(f.store), account.Policy{OpenSignup: openSignup})
	return f
}

func (f *fixture) assume(email string) account.Actor {
	actor, err := f.AssumeOrEnrol(f.t.Context(), email)
	require.NoError(f.t, err)
	return actor
}

func (f *fixture) ask(email string) error {
	return f.AskSignIn(f.t.Context(), email, client, func(err error) { assert.NoError(f.t, err) })
}

func (f *fixture) signIn(email string) account.SignedIn {
	require.NoError(f.t, f.MailSignIn(f.t.Context(), email))
	signedIn, err := f.SignIn(f.t.Context(), f.inbox[email])
	require.NoError(f.t, err)
	return signedIn
}

func (f *fixture) setUpToken() string {
	url, err := f.SetUpURL(f.t.Context())
	require.NoError(f.t, err)
	return tokenInText.FindStringSubmatch(url)[1]
}

// holder returns who would hold a new token.
func (f *fixture) holder(actor account.Actor, request account.TokenRequest) account.Actor {
	request.Name = "test"
	issued, err := f.IssueToken(f.t.Context(), actor, request)
	require.NoError(f.t, err)
	holder, err := f.Authenticate(f.t.Context(), account.APIToken, issued.Secret)
	require.NoError(f.t, err)
	return holder
}

func assertFault(t *testing.T, kind fault.Kind, err error) {
	t.Helper()
	assert.True(t, fault.Is(err, kind), "got %v", err)
}

func TestATicketWorksOnceHoweverOftenItIsOpened(t *testing.T) {
	f := start(t, true)
	require.NoError(t, f.ask(" Ada@Example.com"))
	token := f.inbox["ada@example.com"]
	for range 2 {
		_, err := f.Ticket(t.Context(), account.SignIn, token)
		require.NoError(t, err)
	}

	errs := make([]error, 8)
	var racers sync.WaitGroup
	for i := range errs {
		racers.Go(func() { _, errs[i] = f.SignIn(t.Context(), token) })
	}
	racers.Wait()
	admitted := 0
	for _, err := range errs {
		if err == nil {
			admitted++
		} else {
			assertFault(t, fault.Gone, err)
		}
	}
	assert.Equal(t, 1, admitted)
}

func TestTicketsAndTokensExpire(t *testing.T) {
	f := start(t, false)
	ada := f.assume("ada@example.com")
	require.NoError(t, f.MailSignIn(t.Context(), ada.Email))
	ticket, err := f.Ticket(t.Context(), account.SignIn, f.inbox[ada.Email])
	require.NoError(t, err)
	var claims golangjwt.RegisteredClaims
	_, _, err = golangjwt.NewParser().ParseUnverified(f.inbox[ada.Email], &claims)
	require.NoError(t, err)
	assert.WithinDuration(t, time.Now().Add(30*time.Minute), claims.ExpiresAt.Time, 5*time.Minute)

	late, err := f.signer.Sign(account.SignIn, ticket.ID, time.Now().Add(-time.Second))
	require.NoError(t, err)
	_, err = f.SignIn(t.Context(), late)
	assertFault(t, fault.Gone, err)

	issued, err := f.IssueToken(t.Context(), ada, account.TokenRequest{Name: "brief", ExpiresAt: time.Now().Add(4 * time.Second)})
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		_, err := f.Authenticate(t.Context(), account.APIToken, issued.Secret)
		return fault.Is(err, fault.Unauthenticated)
	}, time.Minute, 100*time.Millisecond)
	assert.True(t, issued.Expired(), "it was refused before its time")
}

func TestAJWTServesOnlyItsPurposeAndAlgorithm(t *testing.T) {
	f := start(t, true)
	signedIn := f.signIn("ada@example.com")
	require.NoError(t, f.ask("ada@example.com"))
	claims := golangjwt.RegisteredClaims{ID: f.holder(signedIn.Actor, account.TokenRequest{}).Credential.ID, Audience: []string{"api"}}
	sign := func(method golangjwt.SigningMethod, key any) string {
		signed, err := golangjwt.NewWithClaims(method, claims).SignedString(key)
		require.NoError(t, err)
		return signed
	}
	secret := f.store.Instance().TokenSecret
	genuine := sign(golangjwt.SigningMethodHS256, secret)
	_, err := f.Authenticate(t.Context(), account.APIToken, genuine)
	require.NoError(t, err)

	for name, token := range map[string]string{
		"a session":         signedIn.Session,
		"a ticket":          f.inbox["ada@example.com"],
		"another algorithm": sign(golangjwt.SigningMethodHS512, secret),
		"no algorithm":      sign(golangjwt.SigningMethodNone, golangjwt.UnsafeAllowNoneSignatureType),
		"another secret":    sign(golangjwt.SigningMethodHS256, []byte("another installation")),
	} {
		_, err := f.Authenticate(t.Context(), account.APIToken, token)
		assert.True(t, fault.Is(err, fault.Unauthenticated), name)
	}
	_, err = f.Authenticate(t.Context(), account.Session, genuine)
	assertFault(t, fault.Unauthenticated, err)
	_, err = f.SetUp(t.Context(), f.inbox["ada@example.com"], "ada@example.com")
	assertFault(t, fault.Gone, err)
}

func TestAStrangerNeverBecomesTheOperator(t *testing.T) {
	f := start(t, true)
	setUp := f.setUpToken()
	assert.False(t, f.signIn("stranger@example.com").Actor.Operator)
	assert.False(t, f.assume("stranger@example.com").Operator, "a token for an account that exists claims nothing")

	_, err := f.Assume(t.Context(), "ada@example.com")
	assert.ErrorContains(t, err, "signpost token", "no other command makes an account")
	assert.True(t, f.assume("ada@example.com").Operator)
	assert.False(t, f.assume("bob@example.com").Operator)
	_, err = f.SetUp(t.Context(), setUp, "late@example.com")
	assertFault(t, fault.Gone, err)
	url, err := f.SetUpURL(t.Context())
	require.NoError(t, err)
	assert.Empty(t, url)
}

func TestTheSetUpLinkMakesOneOperator(t *testing.T) {
	f := start(t, false)
	first, afterRestart := f.setUpToken(), f.setUpToken()
	_, err := f.SetUp(t.Context(), first, "not an address")
	assertFault(t, fault.Invalid, err)

	signedIn, err := f.SetUp(t.Context(), first, "ada@example.com")
	require.NoError(t, err)
	assert.True(t, signedIn.Actor.Operator)
	assert.Equal(t, account.Owner, signedIn.Actor.Role)
	_, err = f.SetUp(t.Context(), afterRestart, "bob@example.com")
	assertFault(t, fault.Gone, err)
}

func TestByInvitationAStrangerGetsNoMailAndNoHint(t *testing.T) {
	f := start(t, false)
	for range 5 {
		require.NoError(t, f.ask("stranger@example.com"))
	}
	assert.Empty(t, f.inbox)
	assertFault(t, fault.RateLimited, f.ask("stranger+again@example.com"))

	mailer, failed := make(stalledMailer), make(chan error)
	stalled := account.NewService(f.store.Accounts, f.store.Accounts, f.signer, mailer, storetest.Audit(f.store), account.Policy{})
	require.NoError(t, stalled.AskSignIn(t.Context(), f.assume("ada@example.com").Email, client, func(err error) { failed <- err }))
	mailer <- assert.AnError
	assert.ErrorIs(t, <-failed, assert.AnError, "a member waits for no mail, and hears of no failure")
}

// stalledMailer waits to be told how a mail went.
type stalledMailer chan error

func (m stalledMailer) Send(context.Context, string, string, string) error {
	return <-m
}

func TestATokenMakesNoTokenThatOutranksOrOutlivesIt(t *testing.T) {
	f := start(t, false)
	ada := f.assume("ada@example.com")
	for _, scope := range []account.Scope{account.Read, account.Create} {
		narrow := f.holder(ada, account.TokenRequest{Scopes: []account.Scope{scope}})
		_, err := f.IssueToken(t.Context(), narrow, account.TokenRequest{Name: "copy"})
		assertFault(t, fault.Forbidden, err)
		assertFault(t, fault.Forbidden, f.RevokeToken(t.Context(), narrow, narrow.Credential.ID))
		_, err = f.SetTimeZone(t.Context(), narrow, "Asia/Seoul")
		assertFault(t, fault.Forbidden, err)
	}

	tomorrow := time.Now().Add(24 * time.Hour)
	parent := f.holder(ada, account.TokenRequest{Scopes: []account.Scope{account.Write, account.Read, account.Write}, ExpiresAt: tomorrow})
	child := f.holder(parent, account.TokenRequest{})
	assert.Equal(t, []account.Scope{account.Read, account.Write}, child.Credential.Scopes)
	assert.WithinDuration(t, tomorrow, child.Credential.ExpiresAt, time.Second)

	_, err := f.IssueToken(t.Context(), parent, account.TokenRequest{Name: "wider", Scopes: []account.Scope{account.Manage}})
	assertFault(t, fault.Forbidden, err)
	_, err = f.IssueToken(t.Context(), parent, account.TokenRequest{Name: "longer", ExpiresAt: tomorrow.Add(time.Hour)})
	assertFault(t, fault.Invalid, err)
}

func TestATimeZoneFollowsItsMember(t *testing.T) {
	f := start(t, false)
	ada := f.assume("ada@example.com")
	for _, zone := range []string{"Mars/Olympus", "Local", "../etc/passwd", "UTC\x00"} {
		_, err := f.SetTimeZone(t.Context(), ada, zone)
		assertFault(t, fault.Invalid, err)
	}
	_, err := f.SetTimeZone(t.Context(), ada, "Europe/Berlin")
	require.NoError(t, err)
	assert.Equal(t, "Europe/Berlin", f.signIn(ada.Email).Actor.TimeZone)
}

func TestRevokingATokenEndsThoseThatItMade(t *testing.T) {
	f := start(t, false)
	ada := f.assume("ada@example.com")
	madeBy := func(maker account.Actor) account.Actor { return f.holder(maker, account.TokenRequest{}) }
	left := func() (ids []string) {
		tokens, err := f.Tokens(t.Context(), ada)
		require.NoError(t, err)
		for _, token := range tokens {
			ids = append(ids, token.ID)
		}
		return ids
	}
	leaked, unrelated := madeBy(ada), madeBy(ada)
	child := madeBy(leaked)
	grandchild := madeBy(child)

	require.NoError(t, f.RevokeToken(t.Context(), grandchild, child.Credential.ID))
	assert.ElementsMatch(t, []string{leaked.Credential.ID, grandchild.Credential.ID, unrelated.Credential.ID}, left(),
		"a program can replace its own token")
	require.NoError(t, f.RevokeToken(t.Context(), ada, leaked.Credential.ID))
	assert.Equal(t, []string{unrelated.Credential.ID}, left())
}
