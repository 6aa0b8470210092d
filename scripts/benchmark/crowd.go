package main

import (
	_ "embed"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"signpost/domain/link"
	"signpost/infra/store"
)

// The crowd is the traffic of a busy installation: a few links, agents and referrers are common, and most are rare.
const (
	crowdLinks     = 200_000
	crowdAgents    = 600
	crowdAddresses = 130_000
	crowdReferrers = 5000
	crowdCountries = 100
	crowdTags      = 50
	countryHeader  = "CF-IPCountry"
)

//go:embed crowd.lua
var crowdScript string

// agentForms take a version. One agent in ten is a bot.
var agentForms = []string{
	"Mozilla/5.0 (iPhone; CPU iPhone OS 18_%[1]d like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.%[1]d Mobile/15E148 Safari/604.1",
	"Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/1%02d.0.0.0 Mobile Safari/537.36",
	"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/1%02d.0.0.0 Safari/537.36",
	"Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148 Instagram 3%02d.0.0.27.81",
	"Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/1%02d.0.0.0 Safari/537.36",
	"Mozilla/5.0 (Linux; Android 14; SM-S921B) AppleWebKit/537.36 (KHTML, like Gecko) SamsungBrowser/%d.0 Chrome/130.0.0.0 Mobile Safari/537.36",
	"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/1%02[1]d.0.0.0 Safari/537.36 Edg/1%02[1]d.0.0.0",
	"Mozilla/5.0 (X11; Linux x86_64; rv:1%02[1]d.0) Gecko/20100101 Firefox/1%02[1]d.0",
	"Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) CriOS/1%02d.0.0.0 Mobile/15E148 Safari/604.1",
	"python-requests/2.%d.0",
}

// person is one address of the crowd, with the headers that it always sends.
type person struct {
	address, userAgent, language, country string
}

// logUniform draws from 0 to kinds-1, so that each power of ten is as likely as the next. crowd.lua does the same.
func logUniform(random *rand.Rand, kinds int) int {
	return int(math.Pow(float64(kinds+1), random.Float64())) - 1
}

func crowdPeople() []person {
	random := rand.New(rand.NewPCG(1, 1))
	letters := func(first rune, n int) string { return string([]rune{first + rune(n/26), first + rune(n%26)}) }
	people := make([]person, crowdAddresses)
	for i := range people {
		agent, country := logUniform(random, crowdAgents), logUniform(random, crowdCountries)
		people[i] = person{
			address:   fmt.Sprintf("198.%d.%d.%d", 18+i>>16, i>>8&255, i&255), // the range reserved for benchmarks
			userAgent: fmt.Sprintf(agentForms[agent%len(agentForms)], agent/len(agentForms)),
			language:  letters('a', country/2), country: letters('A', country),
		}
	}
	return people
}

// crowdReferrer returns no referrer for the most common case, as mail and chat apps send none.
func crowdReferrer(rank int) string {
	if rank == 0 {
		return ""
	}
	return "https://site" + strconv.Itoa(rank) + ".example/"
}

// crowdClicks writes the files that crowd.lua reads, and returns the load.
func (b *bench) crowdClicks(keys []string) (clicks, error) {
	var people, referrers []string
	for _, p := range crowdPeople() {
		people = append(people, fmt.Sprintf("X-Forwarded-For: %s|User-Agent: %s|Accept-Language: %s|%s: %s|",
			p.address, p.userAgent, p.language, countryHeader, p.country))
	}
	for rank := range crowdReferrers {
		referrers = append(referrers, crowdReferrer(rank))
	}
	write := func(name string, lines []string) error {
		return os.WriteFile(filepath.Join(b.dir, name), []byte(strings.Join(lines, "\n")), 0o600)
	}
	return func(target *process, duration time.Duration) (load, error) {
		return b.wrk(target.url, clickConnections, duration, crowdScript, b.dir, strconv.Itoa(rand.IntN(math.MaxInt32)))
	}, errors.Join(write("keys", keys), write("people", people), write("referrers", referrers))
}

// crowd keeps the crowd clicking for minutes, from a cold start, and then reads the day's report.
// It makes its links through the API, so that it can measure an earlier release too.
func (b *bench) crowd(database string) error {
	place, err := b.newPlace(database)
	if err != nil {
		return err
	}
	keys, err := b.makeCrowdLinks(place)
	if err != nil {
		return err
	}
	server, err := b.startSignpost(place)
	if err != nil {
		return err
	}
	defer server.stop()
	click, err := b.crowdClicks(keys)
	if err != nil {
		return err
	}
	if err := b.sustainLoad(server, click); err != nil || !b.page {
		return err
	}
	return b.timeAnalyticsPage(server, keys)
}

func (b *bench) makeCrowdLinks(place store.Options) (keys []string, err error) {
	server, err := b.startSignpost(place)
	if err != nil {
		return nil, err
	}
	defer server.stop()
	for len(keys) < crowdLinks {
		specs := make([]link.Spec, 1000)
		for i := range specs {
			specs[i] = crowdLink(len(keys) + i)
		}
		made, err := call[struct{ Results []struct{ Link link.Link } }](server, http.MethodPost, "/api/v1/links/bulk/create",
			map[string][]link.Spec{"links": specs})
		if err != nil {
			return nil, err
		}
		for _, result := range made.Results {
			keys = append(keys, result.Link.Key)
		}
	}
	rand.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	_, err = awaitIndex(place, crowdLinks)
	return keys, err
}

func crowdLink(number int) link.Spec {
	return link.Spec{URL: destination + "/" + strconv.Itoa(number), Tags: []string{"tag" + strconv.Itoa(number%crowdTags)}}
}

// longTail fills the cache with half a million links, and then lets the crowd click on a million.
func (b *bench) longTail(database string) error {
	keys := make([]string, b.large/10)
	place, err := b.seed(database, func(s seeder) error { return s.linksBySQL(len(keys)) })
	if err != nil {
		return err
	}
	for i, number := range rand.Perm(len(keys)) {
		keys[i] = seededKey(number)
	}
	server, err := b.startSignpost(place)
	if err != nil {
		return err
	}
	defer server.stop()
	if err := fillCache(server, keys[:len(keys)/2]); err != nil {
		return err
	}
	click, err := b.crowdClicks(keys)
	if err != nil {
		return err
	}
	return b.sustainLoad(server, click)
}

// fillCache clicks each key twice, and counts the reads that the second time took.
func fillCache(server *signpost, keys []string) error {
	var reads [2]int64
	for round := range reads {
		var clicking errgroup.Group
		for some := range slices.Chunk(keys, len(keys)/clickConnections+1) {
			clicking.Go(func() (err error) {
				for i := 0; i < len(some) && err == nil; i++ {
					err = server.follow(some[i])
				}
				return err
			})
		}
		err := clicking.Wait()
		if err == nil {
			reads[round], err = server.metric("cache_misses_total")
		}
		if err != nil {
			return err
		}
	}
	report(fmt.Sprintf("%d links clicked twice", len(keys)), "%d were read again, peak %.0f MB resident", reads[1]-reads[0], server.megabytes("VmHWM"))
	return nil
}
