package team_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/account"
	"signpost/domain/account/team"
	"signpost/domain/base/fault"
	"signpost/infra/jwt"
	"signpost/infra/store/storetest"
)

var tokenInText = regexp.MustCompile(`/-/\w+/(\S+)`)

// inbox holds the token in the last mail to each address.
type inbox map[string]string

func (i inbox) Send(_ context.Context, to, _, text string) error {
	if to == "bounce@example.com" {
		return errors.New("550 no such user")
	}
	i[to] = tokenInText.FindStringSubmatch(text)[1]
	return nil
}

type fixture struct {
	*team.Service
	t        *testing.T
	store    account.Store
	accounts *account.Service
	inbox    inbox
	operator account.Actor
}

func start(t *testing.T, openSignup bool) *fixture {
	t.Parallel()
	store := storetest.Open(t)
	signer, policy := jwt.NewSigner(store.Instance().TokenSecret), account.Policy{OpenSignup: openSignup}
	f := &fixture{t: t, store: store.Accounts, inbox: inbox{}}
	f.accounts = account.NewService(store.Accounts, store.Accounts, signer, f.inbox, storetest.Audit(store), policy)
	f.Service = team.NewService(store.Accounts, f.accounts, signer, f.inbox, storetest.Audit(store))
	f.operator = f.owner("operator@example.com")
	return f
}

func (f *fixture) owner(email string) account.Actor {
	actor, err := f.accounts.AssumeOrEnrol(f.t.Context(), email)
	require.NoError(f.t, err)
	return actor
}

func (f *fixture) invite(owner account.Actor, email string, role account.Role) (token string) {
	_, err := f.Invite(f.t.Context(), owner, email, role)
	require.NoError(f.t, err)
	return f.inbox[email]
}

func (f *fixture) join(owner account.Actor, email string, role account.Role) account.SignedIn {
	signedIn, err := f.Accept(f.t.Context(), f.invite(owner, email, role))
	require.NoError(f.t, err)
	return signedIn
}

func assertFault(t *testing.T, kind fault.Kind, err error) {
	t.Helper()
	assert.True(t, fault.Is(err, kind), "got %v", err)
}

func TestAnInvitedPersonJoinsOnceAndGetsNothingElse(t *testing.T) {
	f := start(t, false)
	replaced := f.invite(f.operator, "bob@example.com", account.Owner)
	token := f.invite(f.operator, "bob@example.com", account.Viewer)
	_, err := f.Accept(t.Context(), replaced)
	assertFault(t, fault.Gone, err)
	_, err = f.Invitation(t.Context(), token)
	require.NoError(t, err)

	bob, err := f.Accept(t.Context(), token)
	require.NoError(t, err)
	assert.False(t, bob.Actor.Operator)
	joined, err := f.Workspaces(t.Context(), bob.Actor)
	require.NoError(t, err)
	assert.Equal(t, []team.Workspace{{ID: f.operator.WorkspaceID, Editable: team.Editable{Name: "operator@example.com"}, Role: account.Viewer, Permanent: true}}, joined)

	_, err = f.Accept(t.Context(), token)
	assertFault(t, fault.Gone, err)
	_, err = f.CreateWorkspace(t.Context(), bob.Actor, "Mine")
	assertFault(t, fault.Forbidden, err)
	_, err = f.Invite(t.Context(), f.operator, "BOB@example.com", account.Editor)
	assertFault(t, fault.Conflict, err)
}

func TestInvitationsAreLimitedAndNoneIsLeftWithoutAMail(t *testing.T) {
	f := start(t, false)
	_, err := f.Invite(t.Context(), f.operator, "bounce@example.com", account.Viewer)
	assertFault(t, fault.Unavailable, err)
	open, err := f.Invitations(t.Context(), f.operator)
	require.NoError(t, err)
	assert.Empty(t, open)

	for i := range 5 {
		f.invite(f.operator, fmt.Sprintf("bob+%d@example.com", i), account.Viewer)
	}
	_, err = f.Invite(t.Context(), f.operator, "bob@example.com", account.Viewer)
	assertFault(t, fault.RateLimited, err)
}

func TestAnInvitationEndsWithItsSendersStanding(t *testing.T) {
	f := start(t, false)
	removed, demoted := f.join(f.operator, "bob@example.com", account.Owner).Actor, f.join(f.operator, "cy@example.com", account.Owner).Actor
	tokens := []string{f.invite(removed, "bob2@example.com", account.Owner), f.invite(demoted, "cy2@example.com", account.Owner)}
	require.NoError(t, f.Remove(t.Context(), f.operator, removed.UserID))
	_, err := f.SetRole(t.Context(), f.operator, demoted.UserID, account.Editor)
	require.NoError(t, err)
	for _, token := range tokens {
		_, err := f.Accept(t.Context(), token)
		assertFault(t, fault.Gone, err)
	}
}

func TestARemovedMemberStaysOut(t *testing.T) {
	f := start(t, false)
	bob := f.join(f.operator, "bob@example.com", account.Editor)
	require.NoError(t, f.accounts.MailSignIn(t.Context(), "bob@example.com"))
	mailedBefore := f.inbox["bob@example.com"]
	require.NoError(t, f.Remove(t.Context(), f.operator, bob.Actor.UserID))

	_, err := f.accounts.Authenticate(t.Context(), account.Session, bob.Session)
	assertFault(t, fault.Unauthenticated, err)
	_, err = f.accounts.SignIn(t.Context(), mailedBefore)
	assertFault(t, fault.Forbidden, err)
	getsMail, err := f.store.IsMember(t.Context(), "bob@example.com")
	require.NoError(t, err)
	assert.False(t, getsMail)
}

func TestOneOwnerSurvivesEveryRace(t *testing.T) {
	f := start(t, false)
	for round := range 12 {
		first := f.owner(fmt.Sprintf("first%d@example.com", round))
		owners := []account.Actor{first, f.join(first, fmt.Sprintf("second%d@example.com", round), account.Owner).Actor}
		errs := make([]error, len(owners))
		var racers sync.WaitGroup
		for i, owner := range owners {
			racers.Go(func() {
				switch other := owners[1-i].UserID; round % 3 {
				case 0:
					errs[i] = f.Remove(t.Context(), owner, owner.UserID)
				case 1:
					errs[i] = f.Remove(t.Context(), owner, other)
				case 2:
					_, errs[i] = f.SetRole(t.Context(), owner, other, account.Viewer)
				}
			})
		}
		racers.Wait()
		assert.Contains(t, errs, nil)
		assertFault(t, fault.Conflict, errors.Join(errs...))
		members, err := f.Members(t.Context(), first)
		require.NoError(t, err)
		assert.True(t, slices.ContainsFunc(members, func(m team.Member) bool { return m.Role == account.Owner }))
	}
}

func TestTheOperatorKeepsTheBaseDomain(t *testing.T) {
	f := start(t, false)
	bob := f.join(f.operator, "bob@example.com", account.Owner).Actor
	assertFault(t, fault.Conflict, f.Remove(t.Context(), bob, f.operator.UserID))
	_, err := f.SetRole(t.Context(), bob, f.operator.UserID, account.Viewer)
	assertFault(t, fault.Conflict, err)
	assertFault(t, fault.Conflict, f.DeleteWorkspace(t.Context(), f.operator, "operator@example.com"))
}

func TestASessionSwitchesOnlyBetweenItsMembersWorkspaces(t *testing.T) {
	f := start(t, true)
	bob := f.join(f.operator, "bob@example.com", account.Viewer)
	_, err := f.accounts.Switch(t.Context(), bob.Actor, f.owner("cy@example.com").WorkspaceID)
	assertFault(t, fault.NotFound, err)

	own, err := f.CreateWorkspace(t.Context(), bob.Actor, " Side project ")
	require.NoError(t, err)
	switched, err := f.accounts.Switch(t.Context(), bob.Actor, own.ID)
	require.NoError(t, err)
	assert.Equal(t, "Side project", switched.Actor.WorkspaceName)
	assert.Equal(t, account.Owner, switched.Actor.Role)
	assert.Equal(t, bob.Actor.Credential.ExpiresAt, switched.Actor.Credential.ExpiresAt)
	_, err = f.accounts.Authenticate(t.Context(), account.Session, bob.Session)
	assertFault(t, fault.Unauthenticated, err)
}

func TestOnePersonOwnsALimitedNumberOfWorkspaces(t *testing.T) {
	f := start(t, false)
	for range 49 {
		_, err := f.CreateWorkspace(t.Context(), f.operator, "Client")
		require.NoError(t, err)
	}
	_, err := f.CreateWorkspace(t.Context(), f.operator, "One too many")
	assertFault(t, fault.Conflict, err)
}
