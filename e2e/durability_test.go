package e2e

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"signpost/domain/analytics/stats"
	"signpost/domain/link"
	"signpost/e2e/rig"
	"signpost/infra/store/storetest"
)

// crowd clicks from several connections, and gives each click a referrer of its own to be recognised by.
type crowd struct {
	sent     atomic.Int64
	mutex    sync.Mutex
	answered []string
}

// start keeps clicking until stop is called, whether or not anything answers.
func (c *crowd) start(visitor *rig.Client, path string) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var clickers sync.WaitGroup
	for range 8 {
		clickers.Go(func() {
			for ctx.Err() == nil {
				c.click(visitor, path)
			}
		})
	}
	return func() {
		cancel()
		clickers.Wait()
	}
}

func (c *crowd) click(visitor *rig.Client, path string) bool {
	referrer := fmt.Sprint("https://from.example/", c.sent.Add(1))
	// A POST, because Go's client would send a GET again after a connection is cut.
	response, err := visitor.With("Referer", referrer).Try(http.MethodPost, path, nil)
	if err != nil || response.Header.Get("Location") == "" {
		return false
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.answered = append(c.answered, referrer)
	return true
}

func (c *crowd) count() int {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return len(c.answered)
}

func (c *crowd) waitFor(t *testing.T, more int) {
	t.Helper()
	wanted := c.count() + more
	rig.Eventually(t, "the crowd has been answered", func() bool { return c.count() >= wanted })
}

// checkCounted expects every answered click once. A click that a kill left unanswered may be there or not, but not twice.
func (c *crowd) checkCounted(t *testing.T, member *rig.Client, clicked link.ID) {
	t.Helper()
	rig.Eventually(t, "every answered click is counted once", func() bool {
		visits, times := member.WaitVisits(c.count()), map[string]int{}
		for i := range visits {
			times[visits[i].Referrer]++
		}
		require.Len(t, times, len(visits), "a click was counted twice")
		for _, referrer := range c.answered {
			if times[referrer] == 0 {
				return false
			}
		}
		report := rig.Decode[stats.Report](member.Get("/api/v1/stats").Expect(http.StatusOK))
		return report.Clicks == int64(len(visits)) && member.Link(clicked).Clicks == report.Clicks
	})
}

func metric(t *testing.T, operator *rig.Client, name string) float64 {
	t.Helper()
	match := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(name) + ` (\S+)$`).FindStringSubmatch(operator.Get("/-/metrics").Expect(http.StatusOK).Body)
	require.NotNil(t, match, "no metric %s", name)
	value, err := strconv.ParseFloat(match[1], 64)
	require.NoError(t, err)
	return value
}

func TestKillingTheServerUnderLoadLosesNothing(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	clicked := member.CreateLink(rig.JSON{"url": "https://shop.example/"})

	var clicks crowd
	var acknowledged []link.Link
	for round := range 5 {
		stop := clicks.start(server.Visitor(rig.IPhone), clicked.ShortURL)
		clicks.waitFor(t, 100+150*round)
		acknowledged = append(acknowledged, server.Bearer(member.Token).CreateLink(rig.JSON{"url": fmt.Sprint("https://shop.example/", round)}))
		server.Kill()
		stop()
		server.Start()
	}

	member = server.Bearer(member.Token)
	clicks.checkCounted(t, member, clicked.ID)
	for _, made := range acknowledged {
		assert.Equal(t, made, member.Link(made.ID))
	}
}

func TestAStopDrainsTheJournal(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	clicked := member.CreateLink(rig.JSON{"url": "https://shop.example/"})
	var clicks crowd
	stop := clicks.start(server.Visitor(rig.IPhone), clicked.ShortURL)
	clicks.waitFor(t, 300)
	server.Stop()
	stop()

	require.NoError(t, os.RemoveAll(filepath.Join(server.DataDir, "journal")))
	server.Start()
	require.True(t, clicks.click(server.Visitor(rig.IPhone), clicked.ShortURL), "a wiped journal starts from its own beginning")
	clicks.checkCounted(t, server.Bearer(member.Token), clicked.ID)
}

func dataFiles(t *testing.T, dir string) (paths []string) {
	t.Helper()
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func TestATornJournalTailBlocksNothing(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	clicked := member.CreateLink(rig.JSON{"url": "https://shop.example/"})
	var clicks crowd
	for range 20 {
		require.True(t, clicks.click(server.Visitor(rig.IPhone), clicked.ShortURL))
	}
	server.Kill()

	// The start of one more record, as a power cut would leave it.
	torn := 0
	for _, path := range dataFiles(t, filepath.Join(server.DataDir, "journal")) {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		if last := strings.Index(string(content), clicks.answered[18]); last >= 0 {
			require.NoError(t, os.WriteFile(path, append(content, content[last+len(clicks.answered[18]):len(content)-40]...), 0o600))
			torn++
		}
	}
	require.Equal(t, 1, torn)

	server.Start()
	require.True(t, clicks.click(server.Visitor(rig.IPhone), clicked.ShortURL))
	clicks.checkCounted(t, server.Bearer(member.Token), clicked.ID)
}

func TestAFullDiskStopsNoRedirect(t *testing.T) {
	t.Parallel()
	server := rig.New(t)
	if refusal, err := exec.Command("mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", server.DataDir).CombinedOutput(); err != nil {
		require.Empty(t, os.Getenv("CI"), "CI must be able to mount a small disk: %s", refusal)
		t.Skip("needs root on Linux, to mount a small disk")
	}
	t.Cleanup(func() { assert.NoError(t, exec.Command("umount", "--lazy", server.DataDir).Run()) })
	member, visitor := server.Start().Member("ada@example.com"), server.Visitor(rig.IPhone)
	clicked := member.CreateLink(rig.JSON{"url": "https://shop.example/"})
	filler := filepath.Join(server.DataDir, "filler")
	require.ErrorContains(t, os.WriteFile(filler, make([]byte, 17<<20), 0o600), "no space left")

	const clicks = 200
	for range clicks {
		visitor.Get(clicked.ShortURL).Expect(http.StatusFound)
	}
	dropped := int(metric(t, member, "signpost_journal_dropped_total"))
	assert.Positive(t, dropped)
	rig.Eventually(t, "the drops are logged", func() bool { return strings.Contains(server.Log(), "visits are being dropped") })

	require.NoError(t, os.Remove(filler))
	visitor.Get(clicked.ShortURL).Expect(http.StatusFound)
	assert.Len(t, member.WaitVisits(clicks+1-dropped), clicks+1-dropped)
}

// privatePostgres is a server that one test may stop.
type privatePostgres struct {
	t   *testing.T
	dir string
}

func startPrivatePostgres(t *testing.T) (privatePostgres, string) {
	storetest.NeedPostgres(t)
	dir, err := os.MkdirTemp("", "signpost-postgres")
	require.NoError(t, err)
	require.NoError(t, os.Chmod(dir, 0o755)) // under root, PostgreSQL runs as another user
	postgres := privatePostgres{t: t, dir: filepath.Join(dir, "server")}
	t.Cleanup(func() {
		postgres.run("stop")
		assert.NoError(t, os.RemoveAll(dir))
	})
	return postgres, postgres.run("start")
}

func (p privatePostgres) run(verb string) string {
	command := exec.Command(filepath.Join(rig.RepoRoot(), "scripts", "postgres"), verb, p.dir)
	command.Env = append(os.Environ(), "SIGNPOST_TEST_FSYNC=off")
	printed, err := command.Output()
	require.NoError(p.t, err)
	return strings.TrimSpace(string(printed))
}

func TestClicksGoOnWhilePostgresIsDown(t *testing.T) {
	t.Parallel()
	postgres, databaseURL := startPrivatePostgres(t)
	server := rig.Start(t, "SIGNPOST_DATABASE_URL="+databaseURL)
	member, visitor := server.Member("ada@example.com"), server.Visitor(rig.IPhone)
	cached := member.CreateLink(rig.JSON{"url": "https://shop.example/cached"})
	uncached := member.CreateLink(rig.JSON{"url": "https://shop.example/uncached"})
	var clicks crowd
	require.True(t, clicks.click(visitor, cached.ShortURL))

	postgres.run("stop")
	rig.Eventually(t, "the outage has been noticed", func() bool {
		require.True(t, clicks.click(visitor, cached.ShortURL))
		return strings.Contains(server.Log(), "visits are waiting in the journal")
	})
	for range 200 {
		require.True(t, clicks.click(visitor, cached.ShortURL))
	}
	assert.NotEmpty(t, visitor.Get(uncached.ShortURL).Expect(http.StatusServiceUnavailable).Header.Get("Retry-After"))
	visitor.Get("/-/health").Expect(http.StatusOK)
	visitor.Get("/-/ready").Expect(http.StatusServiceUnavailable)
	member.Post("/api/v1/links", rig.JSON{"url": "https://shop.example/new"}).Expect(http.StatusServiceUnavailable)
	member.Get("/api/v1/stats").Expect(http.StatusServiceUnavailable)

	// A stop during the outage leaves the visits for the next start.
	server.Stop()
	postgres.run("start")
	server.Start()
	require.True(t, clicks.click(visitor, cached.ShortURL))
	postgres.run("stop")
	require.True(t, clicks.click(visitor, cached.ShortURL))
	postgres.run("start")
	server.WaitReady()
	rig.Eventually(t, "the API is back", func() bool { return member.Get("/api/v1/visits").Status == http.StatusOK })
	clicks.checkCounted(t, member, cached.ID)
}

func TestVisitsOutliveTheirDeletedLink(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	doomed := member.CreateLink(rig.JSON{"url": "https://shop.example/", "key": "doomed"})
	var clicks crowd
	stop := clicks.start(server.Visitor(rig.IPhone), doomed.ShortURL)
	clicks.waitFor(t, 200)
	member.Delete("/api/v1/links/" + doomed.ID.String()).Expect(http.StatusNoContent)
	stop()

	visits := member.WaitVisits(clicks.count())
	assert.Len(t, visits, clicks.count())
	assert.Equal(t, doomed.ShortURL, visits[len(visits)-1].ShortURL)
}
