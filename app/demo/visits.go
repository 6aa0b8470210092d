package demo

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"signpost/domain/analytics/visit"
	"signpost/domain/click"
	"signpost/domain/click/route"
	"signpost/domain/link"
)

const (
	iPhone  = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) "
	android = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) "
)

type place struct {
	country, language string
}

// In each of these lists the earlier ones are picked more often.
var (
	userAgents = []string{
		iPhone + "Version/18.5 Mobile/15E148 Safari/604.1",
		android + "Chrome/140.0.0.0 Mobile Safari/537.36",
		"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36",
		iPhone + "Mobile/15E148 Instagram 387.0.0.28.75",
		"Mozilla/5.0 (Macintosh; Intel Mac OS X 10.15; rv:142.0) Gecko/20100101 Firefox/142.0",
		"Slackbot-LinkExpanding 1.0",
		android + "SamsungBrowser/28.0 Chrome/130.0.0.0 Mobile Safari/537.36",
	}
	places    = []place{{"US", "en"}, {"DE", "de"}, {"GB", "en"}, {"FR", "fr"}, {"KR", "ko"}, {"BR", "pt"}, {"JP", "ja"}, {"ES", "es"}}
	referrers = []string{"", "https://social.example/", "https://mail.example/", "https://search.example/", "https://blog.example/post", "https://forum.example/"}
)

// Crowd makes up visits, and sends each through the routing that a real one takes.
type Crowd struct {
	agents  click.Classifier
	sink    visit.Sink
	links   []*link.Link
	dice    *rand.Rand
	now     time.Time
	records []visit.Record
}

func newCrowd(agents click.Classifier, sink visit.Sink, now time.Time) *Crowd {
	return &Crowd{agents: agents, sink: sink, dice: rand.New(rand.NewPCG(1, 2)), now: now}
}

func (c *Crowd) visit(l *link.Link, traffic sample) {
	const day = 24 * time.Hour
	c.links = append(c.links, l)
	for start := l.CreatedAt.Truncate(day).Add(day); start.Before(c.now); start = start.Add(day) {
		count := traffic.daily * (0.75 + c.dice.Float64()/2)
		if weekday := start.Weekday(); weekday == time.Saturday || weekday == time.Sunday {
			count *= 0.7
		}
		for range int(count) {
			if at := start.Add(time.Duration(c.dice.Int64N(int64(day)))); at.Before(c.now) {
				c.arrive(l, at, c.dice.Float64() < traffic.scanned)
			}
		}
	}
}

func (c *Crowd) arrive(l *link.Link, at time.Time, scanned bool) {
	const regulars = 900
	userAgent, from := pick(c.dice, userAgents), pick(c.dice, places)
	visitor := route.Visitor{
		Agent: c.agents.Classify(userAgent), Country: from.country, AcceptLanguage: from.language, SplitHash: c.dice.Uint64(), DeviceChecked: true,
	}
	decision := route.Decide(l, &visitor, at)
	record := visit.Record{WorkspaceID: l.WorkspaceID, Visitor: uint64(visit.DayOf(at))*regulars + c.dice.Uint64N(regulars), Facts: visit.Facts{
		At: at, LinkID: l.ID, Kind: visit.Web, UserAgent: userAgent, Platform: visitor.Agent.Platform, Bot: visitor.Agent.Bot,
		OS: visitor.Agent.OS, Browser: visitor.Agent.Browser, InApp: visitor.Agent.InApp,
		Destination: decision.Destination, Variant: decision.Variant, Country: from.country, Language: from.language, QR: scanned,
		UTM: decision.UTM(l),
	}}
	if !scanned {
		record.Referrer = pick(c.dice, referrers)
	}
	c.records = append(c.records, record)

	if decision.DeepLink == "" || visitor.Agent.Bot {
		return
	}
	switch luck := c.dice.Float64(); {
	case luck < 0.15:
		record.Kind = visit.Install
	case luck < 0.7:
		record.Kind = visit.Open
	default:
		return
	}
	c.records = append(c.records, record)
}

// SendOne makes up a visit at this moment, so that the live list has something to show.
func (c *Crowd) SendOne(ctx context.Context) error {
	c.arrive(c.links[c.dice.IntN(len(c.links))], time.Now(), false)
	return c.commit(ctx)
}

func (c *Crowd) commit(ctx context.Context) error {
	const journal = "demo"
	records := c.records
	c.records = nil
	slices.SortStableFunc(records, func(a, b visit.Record) int { return a.At.Compare(b.At) })
	from, err := c.sink.JournalPosition(ctx, journal)
	if err != nil {
		return err
	}
	return c.sink.CommitVisits(ctx, visit.Batch{JournalID: journal, From: from, To: from + 1, Records: records})
}

func pick[Choice any](dice *rand.Rand, choices []Choice) Choice {
	return choices[min(dice.IntN(len(choices)), dice.IntN(len(choices)))]
}
