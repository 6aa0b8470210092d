package links

import (
	"cmp"
	"html/template"
	"slices"
	"strings"

	"signpost/app/dashboard/web"
	"signpost/domain/base/fault"
	"signpost/domain/base/weburl"
	"signpost/domain/click"
	"signpost/domain/click/route"
	"signpost/domain/link"
	"signpost/domain/link/key"
	"signpost/domain/link/preview"
)

func (d screens) mountDrafts() {
	d.Post(web.LinksPath+"/draft", d.showDraft)
	d.Post(web.LinksPath+"/:id/draft", d.showDraft)
}

// draft is what the link in the editor would do, were it saved.
type draft struct {
	Host string
	Card preview.Card
	// Routes is empty while the form has no destination, or has the mistake in Problem.
	Routes   []deviceRoute
	Problem  string
	Warnings []link.Warning
	// Code is the QR code of a new link whose key is chosen. A generated key is not known before it is saved.
	Code template.URL
}

// deviceRoute is an outcome, and all the devices that have it.
type deviceRoute struct {
	click.Outcome
	// Devices names a platform as a whole, unless its devices have different outcomes.
	Devices []string
}

func (d screens) showDraft(r *web.Request) (err error) {
	v := &editorView{}
	if linkID(r) != 0 {
		if v.Link, err = d.Links.Get(r, r.Actor, linkID(r)); err != nil {
			return err
		}
	}
	if v.Draft, err = d.tryDraft(r, postedLinkForm(r), v.Link); err != nil {
		return err
	}
	return r.RenderPart("link_new", "draft", v)
}

// tryDraft applies the form to a link, which is zero for a new one.
func (d screens) tryDraft(r *web.Request, f *linkForm, over link.Link) (draft, error) {
	if over.ID == 0 {
		over.Domain, over.Key = f.Get("domain"), strings.TrimSpace(f.Get("key"))
	}
	tried := draft{Host: d.Directory.Base().Host}
	verdict, err := d.testDraft(r, f, &over)
	if problem := fault.As(err); problem != nil && problem.Kind == fault.Invalid {
		if f.Get("url") != "" {
			tried.Problem = web.FieldSentence(problem.Field, problem.Message)
		}
		tried.Card = preview.Card{Title: over.Preview.Title, Description: over.Preview.Description}
		return tried, nil
	}
	if err != nil {
		return draft{}, err
	}
	tried.Host, tried.Card, tried.Warnings = weburl.Host(verdict.ShortURL), over.Card(), d.Links.Warnings(&over.Spec)
	tried.Routes = groupOutcomes(verdict.Outcomes)
	if over.UTM != (link.UTM{}) {
		inUse, err := d.Links.UTMValues(r, r.Actor)
		if err != nil {
			return draft{}, err
		}
		tried.Warnings = append(tried.Warnings, inUse.Misspellings(over.UTM)...)
	}
	if _, invalid := key.ParseCustom(over.Key); over.ID != 0 || invalid != nil {
		return tried, nil
	}
	tried.Code, err = d.InlineCode(r, verdict.ShortURL)
	return tried, err
}

func (d screens) testDraft(r *web.Request, f *linkForm, edited *link.Link) (click.Verdict, error) {
	before := *edited
	if err := cmp.Or(f.readSpec(&edited.Spec), edited.Clean(), edited.CheckPlaceholders()); err != nil {
		return click.Verdict{}, err
	}
	if edited.URL != before.URL {
		edited.FetchedHead = ""
	}
	edited.EditSplitHistory(&before)
	edited.Disabled = edited.Disabled || d.IsBlocked(edited)
	if password := f.Get("password"); password != "" || f.Has("removePassword") {
		// The tester only asks whether there is one, so the slow hashing is skipped.
		edited.PasswordHash = password
	}
	return d.Tester.TestDraft(r, r.Actor, *edited, click.Trial{})
}

// groupOutcomes leaves out the crawlers, since the card shows what they get.
func groupOutcomes(outcomes []click.Outcome) (routes []deviceRoute) {
	people := slices.DeleteFunc(slices.Clone(outcomes), func(outcome click.Outcome) bool { return outcome.Bot })
	for i, outcome := range people {
		// To the visitor, a redirect to an intent: URL is a hand-off.
		if outcome.IntentFallback != "" {
			people[i].Action, people[i].URL = route.HandOff, outcome.IntentFallback
		}
	}
	for _, outcome := range people {
		name := web.PlatformName(outcome.Platform)
		if slices.ContainsFunc(people, func(other click.Outcome) bool {
			return other.Platform == outcome.Platform && !sameRoute(other, outcome)
		}) {
			name = outcome.Device
		}
		switch same := slices.IndexFunc(routes, func(other deviceRoute) bool { return sameRoute(other.Outcome, outcome) }); {
		case same < 0:
			routes = append(routes, deviceRoute{Outcome: outcome, Devices: []string{name}})
		case !slices.Contains(routes[same].Devices, name):
			routes[same].Devices = append(routes[same].Devices, name)
		}
	}
	if len(routes) == 1 {
		routes[0].Devices = []string{"Every device"}
	}
	return routes
}

func sameRoute(a, b click.Outcome) bool {
	return a.Action == b.Action && a.URL == b.URL && slices.Equal(a.Variants, b.Variants) && a.DeepLink == b.DeepLink && a.App == b.App
}
