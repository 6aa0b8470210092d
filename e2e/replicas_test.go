package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/account"
	"signpost/domain/analytics/visit"
	"signpost/domain/base/weburl"
	"signpost/domain/link"
	"signpost/e2e/rig"
	"signpost/infra/store/storetest"
	"signpost/migrations"
)

// replicaSet is three servers on one database, behind nginx.
type replicaSet struct {
	t       *testing.T
	servers []*rig.Server
	// member and visitor go through nginx.
	member, visitor *rig.Client
}

func TestThreeReplicasBehindNginx(t *testing.T) {
	t.Parallel()
	storetest.NeedPostgres(t)
	set := startReplicasTogether(t)
	receiver := rig.NewReceiver(t)
	endpoint := set.member.CreateEndpoint(rig.JSON{"url": receiver.URL, "batchSize": 100})
	busy := set.member.CreateLink(rig.JSON{"url": "https://shop.example/busy"})
	capped := set.member.CreateLink(rig.JSON{"url": "https://shop.example/capped", "maxClicks": 50})
	long := set.member.CreateLink(rig.JSON{"url": "https://shop.example/" + strings.Repeat("x", weburl.MaxBytes-100)})
	assert.Equal(t, long.URL, set.visitor.Get("/"+long.Key).Location())

	load := startClickLoad(t, set.visitor, busy.Key)
	poller := startVisitPoller(t, set.servers[0].Bearer(set.member.Token), set.servers[1].Bearer(set.member.Token))
	set.expectChangesEverywhere()
	assert.Equal(t, 20, set.race(capped.Key, 20))

	victim := set.servers[2]
	load.waitMore(200)
	victim.Kill()
	load.waitMore(200)
	victim.Start()
	set.expectChangesEverywhere()
	assert.Equal(t, 30, set.race(capped.Key, 60), "what was left of the cap")
	load.waitMore(200)
	tries := load.stop()

	// Each replica stores its journal in order, so once its last visit is there, all are.
	last := set.member.CreateLink(rig.JSON{"url": "https://shop.example/last"})
	for _, server := range set.servers {
		server.Visitor(rig.Windows).Get("/" + last.Key).Expect(http.StatusFound)
	}
	rig.Eventually(t, "every journal is stored", func() bool { return set.member.Link(last.ID).Clicks == 3 })
	stored := withoutSuspicion(set.member.WaitVisits(0))
	assert.Equal(t, stored, withoutSuspicion(poller.stop()), "polling during the writes missed and repeated nothing")
	assert.Equal(t, stored, withoutSuspicion(receiver.WaitVisits(endpoint.Secret, len(stored))))
	assert.EqualValues(t, 50, set.member.Link(capped.ID).Clicks)

	counted, total := map[string]int{}, 0
	for _, stored := range stored {
		if stored.LinkID == busy.ID {
			counted[stored.Referrer]++
			total++
		}
	}
	assert.EqualValues(t, total, set.member.Link(busy.ID).Clicks)
	assert.Len(t, counted, len(tries), "every answered click is stored")
	for click, asked := range tries {
		assert.LessOrEqual(t, counted[click], asked, "%s counts more often than nginx sent it", click)
	}
	t.Logf("%d clicks were answered, and %d counted", len(tries), total)
}

// withoutSuspicion clears the one thing that can change in a stored visit: later clicks can show it to be part of a burst.
func withoutSuspicion(visits []visit.Visit) []visit.Visit {
	for i := range visits {
		visits[i].Suspect, visits[i].SuspectReason = false, ""
	}
	return visits
}

func startReplicasTogether(t *testing.T) *replicaSet {
	database := storetest.DatabaseURL(t)
	first := rig.New(t, "SIGNPOST_DATABASE_URL="+database, "SIGNPOST_TRUSTED_PROXIES=127.0.0.1")
	set := &replicaSet{t: t, servers: []*rig.Server{first, first.Replica(), first.Replica()}}
	for _, server := range set.servers {
		server.Launch()
	}
	for _, server := range set.servers {
		server.WaitReady()
	}

	conn, err := pgx.Connect(t.Context(), database)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	var applied int
	require.NoError(t, conn.QueryRow(t.Context(), "SELECT COUNT(*) FROM goose_db_version WHERE version_id > 0").Scan(&applied))
	assert.EqualValues(t, migrations.Latest(), applied, "each migration ran once")

	nginx := rig.StartNginx(t, set.servers...)
	set.member, set.visitor = nginx.Through(first.Member("ada@example.com")), nginx.Through(first.Visitor(rig.Windows))
	return set
}

// expectChangesEverywhere changes what every replica has cached, and logs how long the slowest took to follow.
func (s *replicaSet) expectChangesEverywhere() {
	everywhere := func(what string, holds func(*rig.Server) bool) {
		began := time.Now()
		for _, server := range s.servers {
			rig.Eventually(s.t, what+" reaches "+server.URL, func() bool { return holds(server) })
		}
		s.t.Logf("%s reached all replicas in %v", what, time.Since(began).Round(time.Millisecond))
	}
	made := s.member.CreateLink(rig.JSON{"url": "https://shop.example/before"})
	token := rig.Decode[account.NewToken](s.member.Post("/api/v1/tokens", rig.JSON{"name": "brief"}).Expect(http.StatusCreated))
	click := func(server *rig.Server) rig.Response { return server.Visitor(rig.Windows).Get("/" + made.Key) }
	call := func(server *rig.Server) rig.Response { return server.Bearer(token.Secret).Get("/api/v1/links") }
	for _, server := range s.servers {
		require.Equal(s.t, made.URL, click(server).Location())
		call(server).Expect(http.StatusOK)
	}

	path := "/api/v1/links/" + made.ID.String()
	edited := rig.Decode[link.Link](s.member.Patch(path, rig.JSON{"url": "https://shop.example/after"}).Expect(http.StatusOK))
	everywhere("an edit", func(server *rig.Server) bool { return click(server).Location() == edited.URL })
	s.member.Delete(path).Expect(http.StatusNoContent)
	everywhere("a deletion", func(server *rig.Server) bool { return click(server).Status == http.StatusNotFound })
	s.member.Delete("/api/v1/tokens/" + token.ID).Expect(http.StatusNoContent)
	revoked := time.Now()
	everywhere("a revocation", func(server *rig.Server) bool { return call(server).Status == http.StatusUnauthorized })
	assert.Less(s.t, time.Since(revoked), 45*time.Second, "the replicas were not told, and only forgot the token after their minute")
}

// race sends clicks all at once, evenly to the replicas, and returns how many got through.
func (s *replicaSet) race(key string, clicks int) int {
	var passed atomic.Int64
	var racing sync.WaitGroup
	for i := range clicks {
		visitor := s.servers[i%len(s.servers)].Visitor(rig.Windows) // nginx shuns a restarted replica for a while
		racing.Go(func() {
			response, err := visitor.Try(http.MethodGet, "/"+key, nil)
			assert.NoError(s.t, err)
			assert.Contains(s.t, []int{http.StatusFound, http.StatusGone}, response.Status)
			if response.Status == http.StatusFound {
				passed.Add(1)
			}
		})
	}
	racing.Wait()
	return int(passed.Load())
}

// repeat runs each step over and over, with a pause, until stop is called or the test ends.
func repeat(t *testing.T, pause time.Duration, steps ...func()) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	for _, step := range steps {
		running.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(pause) {
				step()
			}
		})
	}
	t.Cleanup(running.Wait)
	return func() {
		cancel()
		running.Wait()
	}
}

// clickLoad clicks a link from several connections. Each click has a referrer of its own, by which its visit is known.
type clickLoad struct {
	t    *testing.T
	sent atomic.Int64
	end  func()

	mutex sync.Mutex
	// tries says to how many replicas nginx sent each click.
	tries map[string]int
}

func startClickLoad(t *testing.T, visitor *rig.Client, key string) *clickLoad {
	const connections = 6
	load := &clickLoad{t: t, tries: map[string]int{}}
	click := func() {
		referrer := fmt.Sprintf("https://click-%d.example/", load.sent.Add(1))
		response, err := visitor.With("Referer", referrer).Try(http.MethodGet, "/"+key, nil)
		assert.NoError(t, err)
		assert.Equal(t, http.StatusFound, response.Status)
		load.mutex.Lock()
		defer load.mutex.Unlock()
		load.tries[referrer] = 1 + strings.Count(response.Header.Get(rig.TriedHeader), ",")
	}
	load.end = repeat(t, 15*time.Millisecond, slices.Repeat([]func(){click}, connections)...)
	return load
}

func (l *clickLoad) waitMore(clicks int64) {
	wanted := l.sent.Load() + clicks
	rig.Eventually(l.t, "more clicks are sent", func() bool { return l.sent.Load() >= wanted })
}

func (l *clickLoad) stop() (tries map[string]int) {
	l.end()
	return l.tries
}

// visitPoller follows /api/v1/visits with one cursor, asking its clients in turn.
type visitPoller struct {
	t       *testing.T
	clients []*rig.Client
	end     func()
	polls   int
	next    string
	visits  []visit.Visit
}

func startVisitPoller(t *testing.T, clients ...*rig.Client) *visitPoller {
	p := &visitPoller{t: t, clients: clients}
	p.end = repeat(t, 20*time.Millisecond, func() { p.poll() })
	return p
}

func (p *visitPoller) poll() (more bool) {
	p.polls++
	response, err := p.clients[p.polls%len(p.clients)].Try(http.MethodGet, "/api/v1/visits?limit=1000&after="+p.next, nil)
	var page rig.Page[visit.Visit]
	if assert.NoError(p.t, err) && assert.Equal(p.t, http.StatusOK, response.Status) && assert.NoError(p.t, json.Unmarshal([]byte(response.Body), &page)) {
		p.visits, p.next = append(p.visits, page.Items...), page.Next
	}
	return len(page.Items) > 0
}

// stop reads to the end, and returns all that it has read.
func (p *visitPoller) stop() []visit.Visit {
	p.end()
	for more := true; more; {
		more = p.poll()
	}
	return p.visits
}
