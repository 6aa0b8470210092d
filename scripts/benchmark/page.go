package main

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"regexp"
	"time"

	"golang.org/x/sync/errgroup"
)

// ordinaryPace is 3 million clicks in a day.
const ordinaryPace = 24 * time.Hour / 3_000_000

var (
	hiddenField = regexp.MustCompile(`<input type="hidden" name="(\w+)" value="([^"]*)"`)
	signInLink  = regexp.MustCompile(`/-/signin/[\w.-]+`)
)

// timeAnalyticsPage loads the page once the server has caught up with a rush, and then while clicks go on.
func (b *bench) timeAnalyticsPage(server *signpost, keys []string) error {
	browser, err := server.signIn()
	if err != nil {
		return err
	}
	caughtUp := awaitIdle()
	report("background work", "ended %.0f s later, peak %.0f MB resident", caughtUp.Seconds(), server.megabytes("VmHWM"))
	timePage := func(what string, atOnce int) error {
		results, err := b.interleave(func() (load, error) {
			var readers errgroup.Group
			started := time.Now()
			for range atOnce {
				readers.Go(func() error {
					_, err := pageOf(browser.Get(server.url + "/-/analytics"))
					return err
				})
			}
			err := readers.Wait()
			return load{rate: 1 / time.Since(started).Seconds()}, err
		})
		if err == nil {
			report(what, "%.2f s", 1/results[0].rate())
		}
		return err
	}
	if err := errors.Join(timePage("the analytics page", 1), timePage("eight of them at once", 8)); err != nil {
		return err
	}

	var clicking errgroup.Group
	done := make(chan struct{}, 1)
	clicking.Go(func() error { return server.clickAtOrdinaryPace(keys, func() bool { return len(done) == 0 }) })
	time.Sleep(2 * b.duration)
	err = timePage("the page while clicks go on", 1)
	done <- struct{}{}
	return errors.Join(err, clicking.Wait())
}

func (s *signpost) clickAtOrdinaryPace(keys []string, going func() bool) error {
	random, people := rand.New(rand.NewPCG(1, 3)), crowdPeople()
	for ; going(); time.Sleep(ordinaryPace) {
		if err := s.followAs(keys[logUniform(random, len(keys))], people[random.IntN(len(people))]); err != nil {
			return err
		}
	}
	return nil
}

// signIn returns a client with a session. With no mail server, the link to it is in the log.
func (s *signpost) signIn() (*http.Client, error) {
	jar, _ := cookiejar.New(nil) // it has no way to fail
	browser := &http.Client{Jar: jar}
	submit := func(path string, form url.Values) error {
		page, err := pageOf(browser.Get(s.url + path))
		if err != nil {
			return err
		}
		for _, field := range hiddenField.FindAllStringSubmatch(page, -1) {
			form.Set(field[1], field[2])
		}
		_, err = pageOf(browser.PostForm(s.url+path, form))
		return err
	}
	if err := submit("/-/signin", url.Values{"email": {benchEmail}}); err != nil {
		return nil, err
	}
	var path []byte
	_, err := waitUntil(time.Minute, func() (bool, error) {
		log, err := os.ReadFile(s.logPath)
		path = signInLink.Find(log)
		return path != nil, err
	})
	if err != nil {
		return nil, err
	}
	return browser, submit(string(path), url.Values{})
}

func pageOf(response *http.Response, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s answered %s", response.Request.URL.Path, response.Status)
	}
	return string(page), err
}

// awaitIdle returns how long the machine went on working.
func awaitIdle() time.Duration {
	const longerThanAPause, thirdOfACore = 12 * time.Second, 1e6 / 3
	started := time.Now()
	lastBusy := started
	for time.Since(lastBusy) < longerThanAPause {
		before := machineMicroseconds()
		if time.Sleep(time.Second); machineMicroseconds()-before > thirdOfACore {
			lastBusy = time.Now()
		}
	}
	return lastBusy.Sub(started)
}
