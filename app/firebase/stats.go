package firebase

import (
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"

	"signpost/domain/account"
	"signpost/domain/analytics/visit"
	"signpost/domain/base/fault"
)

const maxDurationDays = 3650

// eventNames gives an install both of Firebase's names, since Signpost learns of it at the first open.
var eventNames = map[visit.Kind][]string{
	visit.Web:     {"CLICK"},
	visit.Install: {"APP_INSTALL", "APP_FIRST_OPEN"},
	visit.Open:    {"APP_RE_OPEN"},
}

type statsAnswer struct {
	LinkEventStats []eventStat `json:"linkEventStats"`
}

type eventStat struct {
	Platform string `json:"platform"`
	Event    string `json:"event"`
	Count    int64  `json:"count,string"`
}

func (a *API) linkStats(c *fiber.Ctx, actor account.Actor) (statsAnswer, error) {
	days, err := strconv.Atoi(c.Query("durationDays", c.Query("duration_days", "7")))
	if err != nil || days < 1 || days > maxDurationDays {
		return statsAnswer{}, fault.Field("durationDays", "must be a number from 1 to %d", maxDurationDays)
	}
	shortURL, err := url.PathUnescape(c.Params("+"))
	if err != nil {
		return statsAnswer{}, fault.Field("dynamicLink", "is not percent-encoded")
	}
	id, err := a.Tester.Identify(c.UserContext(), actor, shortURL)
	if err != nil {
		return statsAnswer{}, err
	}
	events, err := a.Stats.ByPlatform(c.UserContext(), actor, id, time.Now().AddDate(0, 0, -days))
	answer := statsAnswer{LinkEventStats: []eventStat{}}
	for _, counted := range events {
		for _, name := range eventNames[counted.Kind] {
			answer.LinkEventStats = append(answer.LinkEventStats, eventStat{
				Platform: strings.ToUpper(string(counted.Platform)), Event: name, Count: counted.Count,
			})
		}
	}
	return answer, err
}
