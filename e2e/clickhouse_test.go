package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/analytics/stats"
	"signpost/e2e/rig"
	"signpost/infra/store/storetest"
)

func onClickHouse(engine *storetest.ClickHouse) string {
	return "SIGNPOST_CLICKHOUSE_URL=" + engine.URL.String()
}

func waitForClicks(t *testing.T, member *rig.Client, clicks int64) {
	t.Helper()
	rig.Eventually(t, "the report has every click", func() bool {
		report := rig.Decode[stats.Report](member.Get("/api/v1/stats").Expect(http.StatusOK))
		require.LessOrEqual(t, report.Clicks, clicks)
		return report.Clicks == clicks
	})
}

func waitUntilExpired(t *testing.T, server *rig.Server) {
	t.Helper()
	db := database(t, server)
	rig.Eventually(t, "every visit has expired", func() bool { return column[int](t, db, "SELECT COUNT(*) FROM visits")[0] == 0 })
}

func TestNothingIsLostWhileClickHouseIsAway(t *testing.T) {
	t.Parallel()
	engine, receiver := storetest.StartClickHouse(t), rig.NewReceiver(t)
	engine.Away.Store(true)
	server := rig.Start(t, onClickHouse(engine), "SIGNPOST_VISIT_RETENTION=1s")
	member, person := server.Member("ada@example.com"), server.Visitor(rig.Windows)
	made := member.CreateLink(rig.JSON{"url": "https://shop.example/"})
	endpoint := member.CreateEndpoint(rig.JSON{"url": receiver.URL, "events": []string{"link.visited"}})
	for range 20 {
		person.Get(made.ShortURL).Expect(http.StatusFound)
	}
	receiver.WaitEvents(endpoint.Secret, 20)
	assert.Contains(t, member.Get("/api/v1/stats").Expect(http.StatusServiceUnavailable).Body, "reports are not available")
	printed, _, err := server.Run("doctor")
	require.Error(t, err)
	assert.Contains(t, printed, "ClickHouse cannot be reached")

	// The server dies with its rows in ClickHouse, and its position not.
	const failures = 1000
	engine.LoseAnswers.Store(failures)
	engine.Away.Store(false)
	rig.Eventually(t, "rows were sent twice", func() bool { return engine.LoseAnswers.Load() < failures-1 })
	server.Kill()
	engine.LoseAnswers.Store(0)
	server.Start()
	if storetest.OnPostgres() {
		server.Replica().Start()
	}
	waitUntilExpired(t, server)
	waitForClicks(t, member, 20)
	assert.Contains(t, server.MustRun("doctor"), "is up to date")
	assert.Contains(t, server.Log(), "shipping to ClickHouse failed")
	assert.NotContains(t, server.Log()+printed, storetest.ClickHousePassword)
}

func TestARestoredDatabaseAdoptsItsClickHouse(t *testing.T) {
	t.Parallel()
	engine := storetest.StartClickHouse(t)
	server := rig.Start(t, onClickHouse(engine), "SIGNPOST_VISIT_RETENTION=1s")
	member := server.Member("ada@example.com")
	made := member.CreateLink(rig.JSON{"url": "https://shop.example/"})
	click := func(total int64) {
		server.Visitor(rig.Windows).Get("/" + made.Key).Expect(http.StatusFound)
		waitForClicks(t, member, total)
	}
	click(1)
	waitUntilExpired(t, server)
	click(2)
	file := backUp(t, server)
	click(3)
	server.Stop()

	server = rig.New(t, onClickHouse(engine))
	server.MustRun("restore", file)
	member = server.Start().Member("ada@example.com")
	member.Get("/api/v1/stats").Expect(http.StatusServiceUnavailable)
	printed, _, _ := server.Run("doctor")
	assert.Contains(t, printed, "signpost clickhouse adopt")
	server.Stop()

	server.MustRun("clickhouse", "adopt")
	server.Start()
	waitForClicks(t, member, 2)
	click(3)
	assert.NotContains(t, member.Get("/api/v1/stats").Body, "completeFrom")
}

func TestClickHouseKeepsEveryFigureOfTheFirstRelease(t *testing.T) {
	t.Parallel()
	if storetest.OnPostgres() {
		t.Skip("the first release's database is a SQLite file, so the run on SQLite has this test")
	}
	engine, server := storetest.StartClickHouse(t), firstReleaseServer(t)
	member := server.Start().Member("ada@example.com")
	// The first release's counts have no value for most filters.
	onDatabase := map[string]string{}
	for _, filters := range []string{"country=DE&by=os", "exclude=country:DE&by=tag", "exclude=destination:(none)&by=domain", "by=city"} {
		path := "/api/v1/stats?from=2020-01-01&to=2030-01-01&interval=month&" + filters
		onDatabase[path] = member.Get(path).Expect(http.StatusOK).Body
	}
	server.Stop()

	server.Settings = append(server.Settings, onClickHouse(engine), "SIGNPOST_VISIT_RETENTION=1h")
	waitUntilExpired(t, server.Start())
	expectFirstReleasesAnswers(t, server, "/stats?from=2026-10-01")
	for path, want := range onDatabase {
		assert.JSONEq(t, want, member.Get(path).Body, path)
	}
}
