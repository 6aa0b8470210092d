package e2e

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/e2e/rig"
)

// callerKind is one kind of caller.
type callerKind string

const (
	anOwner  callerKind = "owner"
	anEditor callerKind = "editor"
	aViewer  callerKind = "viewer"
	// anOutsider owns another workspace.
	anOutsider callerKind = "outsider"
	anOperator callerKind = "operator"
	nobody     callerKind = "nobody"
	// wrongDoor brings an owner's session to the API, and their token to the dashboard.
	wrongDoor callerKind = "wrong door"
	// These are tokens of an owner's, with one scope each.
	readToken   callerKind = "read"
	createToken callerKind = "create"
	writeToken  callerKind = "write"
	manageToken callerKind = "manage"
	trackToken  callerKind = "track"
)

var (
	scopedTokens = []callerKind{readToken, createToken, writeToken, manageToken, trackToken}

	theOperator = []callerKind{anOperator}
	managers    = []callerKind{anOutsider, anOwner, manageToken}
	// editors have scopes that no token here has together.
	editors   = []callerKind{anOutsider, anOwner, anEditor}
	writers   = []callerKind{anOutsider, anOwner, anEditor, writeToken}
	reporters = []callerKind{anOutsider, anOwner, anEditor, writeToken, trackToken}
	creators  = []callerKind{anOutsider, anOwner, anEditor, createToken}
	readers   = []callerKind{anOutsider, anOwner, anEditor, aViewer, readToken}
	// selfEditors leave out the viewer, whose token can only read.
	selfEditors = []callerKind{anOutsider, anOwner, anEditor, writeToken, manageToken}
	members     = append([]callerKind{anOutsider, anOwner, anEditor, aViewer}, scopedTokens...)
	anyone      = append([]callerKind{nobody, wrongDoor}, members...)
)

// routeRule is a request, and who may make it. The outsider may only where it names nothing of the shop's.
type routeRule struct {
	route, body string
	who         []callerKind
	// answers is the status for those who may, where it is no success.
	answers int
	// outsiderGets is the status for naming another workspace's thing, where it is not 404.
	outsiderGets int
	// itemByItem routes succeed as a whole, and pass over another workspace's things.
	itemByItem bool
	// hiddenFrom are members who get 404, not 403, for a thing that they may not touch.
	hiddenFrom  []callerKind
	endsSession bool
}

func (r routeRule) target() (method, path string) {
	method, path, _ = strings.Cut(r.route, " ")
	return method, path
}

func (r routeRule) takesTokens() bool {
	_, path := r.target()
	return strings.HasPrefix(path, "/api/") || strings.HasPrefix(path, "/v1/") || path == "/-/metrics"
}

var (
	loggedRoute   = regexp.MustCompile(`msg="has a route" method=(\w+) path=(.+)`)
	pathParameter = regexp.MustCompile(`/(:\w+|\{\w+\}|[*+])`)
	// An asset's path holds its digest, and the two catch-alls only say that an API has no such operation.
	needsNoRule = regexp.MustCompile(`^/-/assets/|^/(api|v1)/\+$`)
)

func TestEveryRouteIsInTheTable(t *testing.T) {
	t.Parallel()
	server := rig.Start(t, "SIGNPOST_LOG_LEVEL=debug")
	server.Stop()
	served, listed := map[string]bool{}, map[string]bool{}
	for _, found := range loggedRoute.FindAllStringSubmatch(server.Log(), -1) {
		method, path := found[1], found[2]
		if unquoted, err := strconv.Unquote(path); err == nil {
			path = unquoted
		}
		// HEAD is answered by the handler of GET.
		if method != http.MethodHead && !needsNoRule.MatchString(path) {
			served[method+" "+pathParameter.ReplaceAllString(strings.ReplaceAll(path, `\`, ""), "/*")] = true
		}
	}
	for _, rule := range routeTable {
		route, _, _ := strings.Cut(rule.route, "?")
		listed[pathParameter.ReplaceAllString(route, "/*")] = true
	}
	for route := range served {
		assert.True(t, listed[route], "add %s to routeTable", route)
	}
	for route := range listed {
		assert.True(t, served[route], "the server has no %s", route)
	}
}

func TestEveryRouteAdmitsOnlyThoseWhoMay(t *testing.T) {
	t.Parallel()
	shop := openShop(t)
	for _, rule := range routeTable {
		t.Run(rule.route, func(t *testing.T) { shop.walk(t, rule) })
	}
}

// walk sends first those who must change nothing, and then those who may.
func (s *shop) walk(t *testing.T, rule routeRule) {
	callers := slices.Clone(anyone)
	if !rule.takesTokens() {
		callers = slices.DeleteFunc(callers, func(caller callerKind) bool { return slices.Contains(scopedTokens, caller) })
	}
	if slices.Contains(rule.who, anOperator) {
		callers = append(callers, anOperator)
	}
	method, _ := rule.target()
	named := s.thingsIn(rule)
	before := s.state(named)
	var admitted []callerKind
	for _, caller := range callers {
		if slices.Contains(rule.who, caller) && (caller != anOutsider || len(named) == 0) {
			admitted = append(admitted, caller)
		} else {
			checkRefusal(t, rule, caller, s.call(t, rule, caller, true))
		}
	}
	// A visitor's pages are on every short domain, where there is no session to forge a request in.
	isVisitors := rule.route == "POST /{unknown}" || rule.route == "POST /-/own-clicks/{number}"
	if method == http.MethodPost && !rule.takesTokens() && !isVisitors {
		assert.Equal(t, http.StatusForbidden, s.call(t, rule, anOwner, false).Status, "a form with no CSRF token")
	}
	require.Equal(t, before, s.state(named), "a refused call changed something")

	for _, caller := range admitted {
		checkAdmission(t, rule, caller, s.call(t, rule, caller, true))
		if rule.endsSession {
			s.admit(caller)
		}
		if method != http.MethodGet {
			s.discard(named)
		}
	}
}

func checkRefusal(t *testing.T, rule routeRule, caller callerKind, got rig.Response) {
	t.Helper()
	method, _ := rule.target()
	want := []int{http.StatusForbidden}
	switch anonymous := caller == nobody || caller == wrongDoor; {
	case anonymous && method == http.MethodGet && !rule.takesTokens():
		want = []int{http.StatusSeeOther}
		assert.True(t, strings.HasPrefix(got.Header.Get("Location"), "/-/signin"), "%s is sent to sign in", caller)
	case anonymous:
		want = []int{http.StatusUnauthorized}
	case caller == anOutsider && rule.itemByItem:
		want = []int{http.StatusOK, http.StatusSeeOther}
	case caller == anOutsider && slices.Contains(rule.who, caller):
		want = []int{cmp.Or(rule.outsiderGets, http.StatusNotFound)}
	case slices.Contains(rule.hiddenFrom, caller):
		want = []int{http.StatusNotFound}
	}
	assert.Contains(t, want, got.Status, "as %s: %.300s", caller, gist(got))
	checkSecrets(t, caller, got)
}

func checkAdmission(t *testing.T, rule routeRule, caller callerKind, got rig.Response) {
	t.Helper()
	if rule.answers != 0 {
		assert.Equal(t, rule.answers, got.Status, "as %s: %.300s", caller, gist(got))
	} else {
		assert.Less(t, got.Status, http.StatusBadRequest, "as %s: %.300s", caller, gist(got))
	}
	if !rule.endsSession {
		assert.NotContains(t, got.Header.Get("Location"), "/-/signin", "as %s", caller)
	}
	checkSecrets(t, caller, got)
}

func checkSecrets(t *testing.T, caller callerKind, got rig.Response) {
	t.Helper()
	if slices.Contains([]callerKind{nobody, wrongDoor, anOutsider, anOperator, createToken}, caller) {
		assert.False(t, strings.Contains(got.Body, shopMark), "%s sees the shop's data", caller)
	}
	if !slices.Contains(writers, caller) {
		assert.False(t, signingSecret.MatchString(got.Body), "%s sees a signing secret", caller)
		assert.False(t, sharedReport.MatchString(got.Body), "%s sees the address of a shared report", caller)
	}
}

var (
	signingSecret = regexp.MustCompile(`whsec_\S{20}`)
	sharedReport  = regexp.MustCompile(`/-/shared/\w{20}`)
	pageProblem   = regexp.MustCompile(`(id="problem"|role="alert"|class="field-error").*`)
)

func gist(got rig.Response) string {
	return cmp.Or(pageProblem.FindString(got.Body), got.Body)
}
