package settings

import (
	"maps"
	"slices"
	"strings"

	"signpost/app/dashboard/web"
	"signpost/domain/base/fault"
	"signpost/domain/link"
	"signpost/domain/webhook"
)

// endpointDraft is an endpoint's settings as a person types them: short links for ids, and lines for headers.
type endpointDraft struct {
	url                 string
	events              []webhook.EventType
	bots                bool
	batchSize           int
	shortLinks, headers []string
}

func (d *endpointDraft) fields() web.Bindings {
	return web.Bindings{
		web.BindText("url", &d.url), web.BindChoices("events", &d.events), web.BindSwitch("bots", &d.bots), web.BindNumber("batchSize", &d.batchSize),
		web.BindLines("linkIds", &d.shortLinks), web.BindLines("headers", &d.headers),
	}
}

func (s webhookScreens) draftOf(r *web.Request, endpoint webhook.Endpoint) (*endpointDraft, error) {
	draft := &endpointDraft{url: endpoint.URL, events: endpoint.Events, bots: endpoint.Bots, batchSize: endpoint.BatchSize}
	for _, name := range slices.Sorted(maps.Keys(endpoint.Headers)) {
		draft.headers = append(draft.headers, name+": "+endpoint.Headers[name])
	}
	for _, id := range endpoint.LinkIDs {
		chosen, err := s.Links.Get(r, r.Actor, id)
		switch {
		case fault.Is(err, fault.NotFound):
			// Left out, the last of them would widen the endpoint to every link without anyone asking for that.
			draft.shortLinks = append(draft.shortLinks, "(a deleted link)")
		case err != nil:
			return nil, err
		default:
			draft.shortLinks = append(draft.shortLinks, chosen.ShortURL)
		}
	}
	return draft, nil
}

// postedSettings leaves no list nil, since that would keep what the endpoint has.
func (s webhookScreens) postedSettings(r *web.Request) (webhook.Settings, error) {
	var draft endpointDraft
	if err := draft.fields().Read(r.Form.Values); err != nil {
		return webhook.Settings{}, err
	}
	settings := webhook.Settings{
		URL: draft.url, Events: append([]webhook.EventType{}, draft.events...), Bots: &draft.bots, BatchSize: draft.batchSize,
		LinkIDs: []link.ID{}, Headers: map[string]string{},
	}
	if len(draft.shortLinks) > webhook.MaxLinkIDs {
		return settings, fault.Field("linkIds", "holds more than %d links", webhook.MaxLinkIDs)
	}
	for _, shortLink := range draft.shortLinks {
		id, err := s.typedLink(r, "linkIds", shortLink)
		if err != nil {
			return settings, err
		}
		settings.LinkIDs = append(settings.LinkIDs, id)
	}
	for _, line := range draft.headers {
		name, value, isHeader := strings.Cut(line, ":")
		if !isHeader {
			return settings, fault.Field("headers", "must each look like Name: value")
		}
		settings.Headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return settings, nil
}
