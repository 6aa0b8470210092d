package demo

import (
	"math/rand/v2"

	"signpost/domain/analytics/visit"
)

const (
	iPhone  = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) "
	android = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) "
	windows = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"
)

type home struct {
	visit.Place
	language  string
	utcOffset int
}

func livesIn(country, region, city, language string, utcOffset int) home {
	return home{visit.Place{Country: country, Region: region, City: city}, language, utcOffset}
}

// channel is a way to a link, with the query that its visitors bring.
type channel struct {
	referrer, query string
	// interest scales how often its visitors sign up.
	interest float64
}

var newsletter = channel{"android-app://com.google.android.gm/", "utm_source=newsletter&utm_medium=email&utm_content=header", 2}

// In each of these lists the earlier ones are picked more often.
var (
	userAgents = []string{
		iPhone + "Version/18.5 Mobile/15E148 Safari/604.1",
		android + "Chrome/140.0.0.0 Mobile Safari/537.36",
		windows,
		iPhone + "Mobile/15E148 Instagram 387.0.0.28.75",
		"Mozilla/5.0 (Macintosh; Intel Mac OS X 10.15; rv:142.0) Gecko/20100101 Firefox/142.0",
		"Slackbot-LinkExpanding 1.0",
		android + "SamsungBrowser/28.0 Chrome/130.0.0.0 Mobile Safari/537.36",
	}
	homes = []home{
		livesIn("DE", "Berlin", "Berlin", "de", 1), livesIn("US", "New York", "New York", "en", -5), livesIn("GB", "England", "London", "en", 0),
		livesIn("DE", "Bavaria", "Munich", "de", 1), livesIn("FR", "Île-de-France", "Paris", "fr", 1), livesIn("US", "California", "San Francisco", "en", -8),
		livesIn("ES", "Madrid", "Madrid", "es", 1), livesIn("BR", "São Paulo", "São Paulo", "pt", -3), livesIn("IN", "Karnataka", "Bengaluru", "en", 5),
		livesIn("CA", "Ontario", "Toronto", "en", -5), livesIn("KR", "Seoul", "Seoul", "ko", 9), livesIn("JP", "Tokyo", "Tokyo", "ja", 9),
		livesIn("AU", "Victoria", "Melbourne", "en", 10), livesIn("ZA", "Western Cape", "Cape Town", "en", 2),
	}
	channels = []channel{
		{"", "", 1}, newsletter,
		{"https://l.facebook.com/", "utm_source=facebook&utm_medium=paid&utm_content=video", 0.5},
		{"https://www.google.com/", "utm_source=google&utm_medium=cpc&utm_term=linen+shirt", 1.4},
		{"", "utm_source=newsletter&utm_medium=email&utm_content=footer", 1.2},
		{"https://l.instagram.com/", "utm_source=instagram&utm_medium=social&utm_content=story", 0.6},
		{"https://m.facebook.com/", "", 0.5}, {"https://blog.example/post", "", 1},
	}
	localHours = []int{9, 12, 20, 10, 19, 13, 8, 21, 11, 18, 14, 15, 17, 16, 22, 7, 23, 6, 0}
)

// person is one of the regulars, who is the same each time.
type person struct {
	number    uint64
	userAgent string
	home
}

func personNumber(number uint64) person {
	random := rand.New(rand.NewPCG(number, 7))
	return person{number: number, userAgent: pick(random, userAgents), home: pick(random, homes)}
}

func pick[Choice any](random *rand.Rand, choices []Choice) Choice {
	return choices[min(random.IntN(len(choices)), random.IntN(len(choices)))]
}
