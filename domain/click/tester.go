package click

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"signpost/domain/account"
	"signpost/domain/analytics/visit"
	"signpost/domain/base/plaintext"
	"signpost/domain/base/weburl"
	"signpost/domain/click/agent"
	"signpost/domain/click/route"
	"signpost/domain/domains"
	"signpost/domain/link"
	"signpost/domain/link/key"
)

// Tester says what a link would do, from the steps that serve a click, and counts nothing.
type Tester struct {
	Links      Links
	Caps       Caps
	Agents     Classifier
	Screen     weburl.Screen
	Domains    *domains.Directory
	Workspaces Workspaces
}

// Trial asks what opening a URL would do.
type Trial struct {
	URL       string    `json:"url" doc:"A short link or a Firebase long link, with any query."`
	UserAgent string    `json:"userAgent,omitempty" doc:"Left out, a standard set of devices."`
	Country   string    `json:"country,omitempty" doc:"Two letters, for the link's rules."`
	Language  string    `json:"language,omitempty" doc:"An Accept-Language header, such as de."`
	At        time.Time `json:"at,omitzero" doc:"Left out, now."`
}

// Verdict is the answer to a Trial.
type Verdict struct {
	ShortURL string     `json:"shortUrl"`
	LinkID   link.ID    `json:"linkId,omitempty" doc:"A long link has none."`
	Params   key.Values `json:"params,omitempty" doc:"The values of the pattern that the URL matches."`
	Outcomes []Outcome  `json:"outcomes" nullable:"false"`
}

// Outcome is what happens on one device.
type Outcome struct {
	Device    string         `json:"device"`
	UserAgent string         `json:"userAgent"`
	Platform  agent.Platform `json:"platform"`
	Bot       bool           `json:"bot"`
	App       string         `json:"app,omitempty" doc:"The registered app that, where it is installed, opens with no request to the server. The rest is what happens otherwise."`
	Before    []Step         `json:"before,omitempty" doc:"The pages that come first: the password form, the Continue page, and the check for a tablet."`
	Step
	DeepLink string           `json:"deepLink,omitempty"`
	URL      string           `json:"url,omitempty" doc:"Where the redirect leads; for a page, its fallback."`
	Variant  string           `json:"variant,omitempty" doc:"Where a split decides, its first variant, which url is about."`
	Variants []VariantOutcome `json:"variants,omitempty" doc:"Every variant that the split sends visitors to."`
	Page     *route.Page      `json:"page,omitempty"`

	IntentFallback string `json:"-"`
}

// VariantOutcome is where a part of a split's visitors go.
type VariantOutcome struct {
	Variant string  `json:"variant" example:"A"`
	Percent float64 `json:"percent" doc:"Its share of the visitors."`
	URL     string  `json:"url"`
}

// Step is one answer of the server.
type Step struct {
	Action route.Action `json:"action" enum:"redirect,handOff,showCode,preview,checkDevice,askPassword,confirm,withhold,ended,notStarted,paused,disabled"`
	Reason string       `json:"reason"`
}

// Test tries one of the workspace's links.
func (t *Tester) Test(ctx context.Context, actor account.Actor, trial Trial) (Verdict, error) {
	request, found, err := t.find(ctx, actor, trial.URL)
	if err != nil {
		return Verdict{}, err
	}
	return t.try(ctx, request, found, trial)
}

// TestAny is Test for a command, which holds the database and so may see any workspace's link.
func (t *Tester) TestAny(ctx context.Context, trial Trial) (Verdict, error) {
	var request Request
	if err := request.locate(t.Domains, trial.URL); err != nil {
		return Verdict{}, err
	}
	found, err := find(ctx, t.Links, t.Screen, &request)
	if err != nil {
		return Verdict{}, err
	}
	return t.try(ctx, request, found, trial)
}

// TestDraft tries a new or edited link that is not saved yet. The trial's URL is not used.
func (t *Tester) TestDraft(ctx context.Context, actor account.Actor, draft link.Link, trial Trial) (Verdict, error) {
	domain, err := t.Domains.For(actor.WorkspaceID, draft.Domain)
	if err := cmp.Or(actor.May(account.Read), err, draft.Clean()); err != nil {
		return Verdict{}, err
	}
	if draft.WorkspaceID != actor.WorkspaceID {
		draft.ID, draft.WorkspaceID = 0, actor.WorkspaceID
	}
	verdict, err := t.try(ctx, Request{Domain: domain}, &draft, trial)
	verdict.LinkID = 0
	return verdict, err
}

// Identify returns the id of the workspace's link at a short URL.
func (t *Tester) Identify(ctx context.Context, actor account.Actor, shortURL string) (link.ID, error) {
	_, found, err := t.find(ctx, actor, shortURL)
	if err != nil || found.Long {
		return 0, cmp.Or[error](err, errNoLink)
	}
	return found.ID, nil
}

func (t *Tester) find(ctx context.Context, actor account.Actor, typed string) (Request, *link.Link, error) {
	var request Request
	if err := cmp.Or(actor.May(account.Read), request.locate(t.Domains, typed)); err != nil {
		return Request{}, nil, err
	}
	found, err := find(ctx, t.Links, t.Screen, &request)
	if err == nil && !found.Long && found.WorkspaceID != actor.WorkspaceID {
		return Request{}, nil, errNoLink
	}
	return request, found, err
}

func (t *Tester) try(ctx context.Context, request Request, found *link.Link, trial Trial) (Verdict, error) {
	err := cmp.Or(
		plaintext.Line("userAgent", &trial.UserAgent, visit.MaxUserAgentBytes),
		plaintext.Line("country", &trial.Country, 2),
		plaintext.Line("language", &trial.Language, 200),
	)
	clickLeft := true
	if err == nil && found.MaxClicks > 0 {
		clickLeft, err = t.Caps.HasClickLeft(ctx, found.ID, found.MaxClicks)
	}
	if err != nil {
		return Verdict{}, err
	}
	devices := standardDevices
	if trial.UserAgent != "" {
		devices = []device{{name: "This user agent", userAgent: trial.UserAgent}}
	}
	request.Country, request.AcceptLanguage = strings.ToUpper(trial.Country), trial.Language
	verdict := Verdict{ShortURL: request.URLOf(found), LinkID: found.ID, Params: found.Params}
	for _, on := range devices {
		simulate := func(splitHash uint64) Outcome {
			return t.simulate(request, found, on, clickLeft, splitHash, cmp.Or(trial.At, time.Now()))
		}
		outcome := simulate(0)
		if outcome.Variant != "" {
			outcome.Variants = variantsOf(found.Split, simulate)
			if outcome.Action == route.Redirect && outcome.IntentFallback == "" {
				outcome.Reason = "the split shares these visitors among its variants"
			}
		}
		verdict.Outcomes = append(verdict.Outcomes, outcome)
	}
	return verdict, nil
}

// variantsOf simulates one visit for each variant that has a weight, with the first hash that leads to it.
func variantsOf(split []link.Variant, simulate func(splitHash uint64) Outcome) (variants []VariantOutcome) {
	total, hash := link.TotalWeight(split), 0
	for _, variant := range split {
		if variant.Weight > 0 {
			reached := simulate(uint64(hash))
			variants = append(variants, VariantOutcome{
				Variant: reached.Variant, Percent: 100 * float64(variant.Weight) / float64(total),
				URL: cmp.Or(reached.IntentFallback, reached.URL),
			})
		}
		hash += variant.Weight
	}
	return variants
}

// simulate goes through the pages that ask again, as a visitor who knows the password would.
func (t *Tester) simulate(request Request, found *link.Link, on device, clickLeft bool, splitHash uint64, now time.Time) Outcome {
	request.UserAgent = on.userAgent
	markers, query := readMarkers(request.Query)
	outcome := Outcome{Device: on.name, UserAgent: on.userAgent}
	for unlocked := false; ; {
		visitor := newVisitor(t.Agents, &request, found, markers, query)
		visitor.Unlocked, visitor.Confirmed, visitor.CapReached = unlocked, unlocked, !clickLeft
		visitor.SplitHash = splitHash
		if !found.Long && found.TracksConversions(t.Workspaces.TracksConversions(found.WorkspaceID)) && !visitor.Agent.Bot {
			visitor.ClickID = "CLICK_ID"
		}
		answer := Answer{Link: found, Decision: route.Decide(found, &visitor, now)}
		if slices.Contains([]route.Action{route.AskPassword, route.Confirm, route.CheckDevice}, answer.Action) {
			outcome.Before = append(outcome.Before, Step{Action: answer.Action, Reason: answer.Reason})
			unlocked, markers.device = true, cmp.Or(on.marker, deviceDesktop)
			continue
		}
		// Real tokens would let a member who may only read bypass the link's password and cap.
		addResumeTokens(&request, &answer, &visitor, resumeTokens{page: "MARKER", button: "MARKER", install: "TOKEN"})
		outcome.Platform, outcome.Bot = visitor.Agent.Platform, visitor.Agent.Bot
		outcome.Step = Step{Action: answer.Action, Reason: answer.Reason}
		outcome.DeepLink, outcome.URL, outcome.Variant, outcome.Page = answer.DeepLink, answer.URL, answer.Variant, answer.Page
		outcome.IntentFallback = answer.IntentFallback

		// The device decides this without the server: it knows that it is a tablet, and it opens the domain's app
		// for any workspace's link.
		markers.device = on.marker
		visitor = newVisitor(t.Agents, &request, found, markers, query)
		visitor.Apps = request.Domain.Home().Apps
		if app := route.ClaimingApp(found, &visitor); app != nil && visitor.Agent.InApp == "" {
			outcome.App = app.Name
		}
		return outcome
	}
}
