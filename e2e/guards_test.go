package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"signpost/e2e/rig"
	"signpost/infra/store/storetest"
)

func TestACapIsExactUnderARace(t *testing.T) {
	t.Parallel()
	servers := []*rig.Server{rig.Start(t)}
	if storetest.OnPostgres() {
		servers = append(servers, servers[0].Replica().Start())
	}
	member := servers[0].Member("ada@example.com")
	made := member.CreateLink(rig.JSON{"url": "https://shop.example/", "maxClicks": 10})

	statuses := make([]int, 60)
	var racers sync.WaitGroup
	for i := range statuses {
		visitor := servers[i%len(servers)].Visitor(rig.Windows)
		racers.Go(func() {
			response, _ := visitor.Try(http.MethodPost, "/"+made.Key, nil)
			statuses[i] = response.Status
		})
	}
	racers.Wait()
	counts := map[int]int{}
	for _, status := range statuses {
		counts[status]++
	}
	assert.Equal(t, map[int]int{http.StatusSeeOther: 10, http.StatusGone: 50}, counts)
	member.WaitVisits(10)
	assert.EqualValues(t, 10, member.Link(made.ID).Clicks)

	member.Patch("/api/v1/links/"+made.ID.String(), rig.JSON{"maxClicks": 11}).Expect(http.StatusOK)
	servers[0].Visitor(rig.Windows).Get(made.ShortURL).Expect(http.StatusFound)
	servers[0].Visitor(rig.Windows).Get(made.ShortURL).Expect(http.StatusGone)
}

func TestOnlyAPersonSpendsAClick(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	const to = "https://hidden.example/"
	tools := []string{
		rig.Curl, "Wget/1.21", "", "Mozilla/5.0 (Windows NT; Windows NT 10.0; en-US) WindowsPowerShell/5.1.19041.5247",
		"Microsoft Office/16.0 (Windows NT 10.0; Microsoft Outlook 16.0.17928; Pro)", "Mail/3826 CFNetwork/1568.200.51 Darwin/24.1.0",
		"Dalvik/2.1.0 (Linux; U; Android 14; Pixel 8 Build/AP2A)",
	}
	for maxClicks, scanners := range map[int][]string{1: append(tools, rig.Windows), 11: tools} {
		made := member.CreateLink(rig.JSON{"url": to, "maxClicks": maxClicks})
		for _, scanner := range scanners {
			page := server.Visitor(scanner).Get(made.ShortURL).Expect(http.StatusOK).Body
			assert.Equal(t, 1, strings.Count(page, `<form method="post"`), scanner)
			assert.NotContains(t, page, "hidden.example", scanner)
		}
		for range maxClicks {
			assert.Equal(t, to, server.Visitor(rig.Windows).Submit(made.ShortURL, "").SeeOther())
		}
		server.Visitor(rig.Windows).Get(made.ShortURL).Expect(http.StatusGone)
	}
}

func TestACapCountsPeopleAndNotTheirReturns(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	const to = "https://shop.example/"
	visits := 0
	for _, maxClicks := range []int{3, 12} {
		made := member.CreateLink(rig.JSON{"url": to, "maxClicks": maxClicks, "key": fmt.Sprint("gift", maxClicks)})
		first := server.Visitor(rig.Windows).WithCookies()
		first.Submit(made.ShortURL, "").SeeOther()
		assert.Equal(t, to, first.Get(made.ShortURL).Location())
		assert.Equal(t, to, first.Get("/"+strings.ToUpper(made.Key)).Location())
		visits = len(member.WaitVisits(visits + 3))

		for range maxClicks - 1 {
			server.Visitor(rig.Windows).Submit(made.ShortURL, "").SeeOther()
		}
		server.Visitor(rig.Windows).Submit(made.ShortURL, "").Expect(http.StatusGone)
		assert.Equal(t, to, first.Get(made.ShortURL).Location(), "also once the link is full")
		visits = len(member.WaitVisits(visits + maxClicks))
		assert.EqualValues(t, maxClicks+3, member.Link(made.ID).Clicks, "each return is a click")
	}
}

func TestThePagesAddressOpensNoGuardedLink(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member, app := server.Member("ada@example.com"), server.Visitor("Shop/1.0")
	for _, guard := range []rig.JSON{{"password": "open sesame"}, {"maxClicks": 1}, {"password": "open sesame", "maxClicks": 1}} {
		made := member.CreateLink(deepLinked(guard))
		person := server.Visitor(instagramOnIPhone).WithCookies()
		page := person.Submit(made.ShortURL, "password=open+sesame")
		address, wayOut := attributeOf(t, page, "app", "data-address"), attributeOf(t, page, "resume", "value")
		assert.Contains(t, person.Get(address).Body, "shop://sale", "a reload")

		server.Visitor(rig.Slackbot).Get(wayOut)
		inSafari := server.Visitor(rig.IPhone).Get(wayOut)
		assert.Contains(t, inSafari.Body, "shop://sale", "the way out, which a chat's crawler has not used up")
		for _, passedOn := range []string{address, wayOut, attributeOf(t, inSafari, "app", "data-address")} {
			assert.NotContains(t, server.Visitor(rig.IPhone).Get(passedOn).Body, "shop://sale")
			assert.NotContains(t, app.Post("/api/v1/resolve", rig.JSON{"url": passedOn, "platform": "ios"}).Body, "shop://sale")
		}
	}
}

func TestRightPasswordsAreNotLimited(t *testing.T) {
	// Not in parallel: its hashes stand in one queue, and on a busy machine the last would time out.
	server := rig.Start(t)
	made := server.Member("ada@example.com").CreateLink(rig.JSON{"url": "https://hidden.example/", "password": "open sesame"})
	colleague := server.Visitor(rig.Windows).With("Content-Type", "application/x-www-form-urlencoded")
	var office sync.WaitGroup
	for range 12 {
		office.Go(func() {
			response, err := colleague.Try(http.MethodPost, made.ShortURL, "password=open+sesame")
			assert.NoError(t, err)
			assert.Equal(t, http.StatusSeeOther, response.Status)
		})
	}
	office.Wait()
}

func TestCrawlersAndProbesLearnNoGuardedDestination(t *testing.T) {
	t.Parallel()
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	for _, guard := range []rig.JSON{{"maxClicks": 1}, {"password": "open sesame"}} {
		guard["url"], guard["preview"] = "https://hidden.example/", rig.JSON{"title": "For the first to come"}
		guard["ios"] = rig.JSON{"deepLink": "hidden://app"}
		made := member.CreateLink(guard)
		for _, response := range []rig.Response{
			server.Visitor(rig.Slackbot).Get(made.ShortURL),
			server.Visitor("Mozilla/5.0 (compatible; Googlebot/2.1)").Get(made.ShortURL),
			server.Visitor(rig.Windows).Do(http.MethodHead, made.ShortURL, nil),
		} {
			assert.NotContains(t, fmt.Sprint(response.Expect(http.StatusOK).Header)+response.Body, "hidden.example")
			assert.NotContains(t, response.Body, "hidden://")
		}
		assert.Contains(t, server.Visitor(rig.Slackbot).Get(made.ShortURL).Body, "For the first to come")
		if made.MaxClicks > 0 {
			assert.Equal(t, "https://hidden.example/", server.Visitor(rig.Windows).Submit(made.ShortURL, "").SeeOther())
		}
	}
}

func TestAPasswordIsAskedForAndGuessingIsLimited(t *testing.T) {
	// Not in parallel: its hashes stand in one queue, and on a busy machine the last would time out.
	server := rig.Start(t)
	member := server.Member("ada@example.com")
	made := member.CreateLink(rig.JSON{"url": "https://hidden.example/", "password": "open sesame"})
	visitor := server.Visitor(rig.Windows).With("Content-Type", "application/x-www-form-urlencoded")

	assert.Contains(t, visitor.Get(made.ShortURL).Expect(http.StatusOK).Body, `type="password"`)
	assert.Equal(t, "https://hidden.example/", visitor.Post(made.ShortURL, "password=open+sesame").Header.Get("Location"))
	// All at once, since a slow machine hashes no faster than the limit refills.
	guesses := make([]rig.Response, 15)
	var guessing errgroup.Group
	for i := range guesses {
		guessing.Go(func() (err error) {
			guesses[i], err = visitor.Try(http.MethodPost, made.ShortURL, "password=guess")
			return err
		})
	}
	require.NoError(t, guessing.Wait())
	refused := 0
	for _, guess := range guesses {
		assert.NotContains(t, fmt.Sprint(guess.Header)+guess.Body, "hidden.example")
		if guess.Status != http.StatusForbidden {
			assert.NotEmpty(t, guess.Expect(http.StatusTooManyRequests).Header.Get("Retry-After"))
			refused++
		}
	}
	assert.Positive(t, refused)
	assert.Len(t, member.WaitVisits(1), 1)
	listed := member.Get("/api/v1/links").Body
	assert.True(t, strings.Contains(listed, `"hasPassword":true`) && !strings.Contains(listed, "sesame") && !strings.Contains(listed, "$2a$"), listed)

	member.Patch("/api/v1/links/"+made.ID.String(), rig.JSON{"password": nil}).Expect(http.StatusOK)
	visitor.Get(made.ShortURL).Expect(http.StatusFound)
}
