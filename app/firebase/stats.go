package firebase

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"

	"signpost/domain/account"
	"signpost/domain/analytics/dimension"
	"signpost/domain/analytics/stats"
	"signpost/domain/base/fault"
)

const maxDurationDays = 3650

type statsAnswer struct {
	LinkEventStats []eventStat `json:"linkEventStats"`
}

type eventStat struct {
	Platform string `json:"platform"`
	Event    string `json:"event"`
	Count    int64  `json:"count,string"`
}

func (a handlers) linkStats(c *fiber.Ctx, actor account.Actor) (statsAnswer, error) {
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
	lines, err := a.Stats.Breakdown(c.UserContext(), actor, stats.Query{
		Filters: dimension.OnlyLink(id), From: time.Now().AddDate(0, 0, -days), By: dimension.Platform,
	})
	slices.SortFunc(lines, func(a, b stats.Line) int { return strings.Compare(a.Value, b.Value) })
	answer := statsAnswer{LinkEventStats: []eventStat{}}
	for _, line := range lines {
		// An install has both of Firebase's names, since Signpost learns of it at the first open.
		for _, stat := range []eventStat{
			{Event: "APP_INSTALL", Count: line.Installs}, {Event: "APP_FIRST_OPEN", Count: line.Installs},
			{Event: "APP_RE_OPEN", Count: line.Opens}, {Event: "CLICK", Count: line.Clicks},
		} {
			if stat.Platform = strings.ToUpper(line.Value); stat.Count > 0 && stat.Platform != "" {
				answer.LinkEventStats = append(answer.LinkEventStats, stat)
			}
		}
	}
	return answer, err
}
