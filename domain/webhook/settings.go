package webhook

import (
	"cmp"
	"net/textproto"
	"regexp"
	"slices"
	"strings"

	"signpost/domain/base/fault"
	"signpost/domain/base/plaintext"
	"signpost/domain/base/weburl"
	"signpost/domain/link"
)

// Limits on what a workspace can ask for.
const (
	// MaxSubscribed counts the endpoints with events of their own. Those that only links name are not limited.
	MaxSubscribed   = 100
	MaxBatchSize    = 1000
	MaxLinkIDs      = 1000
	MaxHeaders      = 20
	MaxHeaderLength = 4096
)

var headerName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,100}$`)

// ownHeaders say how a request is framed, so they are the sender's to set.
var ownHeaders = []string{
	"Connection", "Content-Encoding", "Content-Length", "Content-Type", "Expect", "Host", "Keep-Alive",
	"Proxy-Connection", "Te", "Trailer", "Transfer-Encoding", "Upgrade",
}

// Settings are what a member decides about an endpoint. A field that is nil or zero stays as it is.
type Settings struct {
	URL       string            `json:"url,omitempty" doc:"Required for a new endpoint."`
	Events    []EventType       `json:"events,omitzero" enum:"link.visited,link.opened,link.installed,link.converted,link.created,link.updated,link.deleted,link.broken,link.recovered" doc:"For a new endpoint, link.visited if left out."`
	LinkIDs   []link.ID         `json:"linkIds,omitzero" pattern:"^[0-9]{1,18}$" doc:"The ids of up to 1,000 links. Empty: the whole workspace."`
	Bots      *bool             `json:"bots,omitempty" doc:"Whether to send visits by bots. At first, true."`
	BatchSize int               `json:"batchSize,omitempty" minimum:"1" maximum:"1000" doc:"Above 1, events come in batches. At first, 1."`
	Headers   map[string]string `json:"headers,omitzero" doc:"Up to 20 headers to send with each request."`
}

func (s *Settings) clean(screen weburl.Screen) (err error) {
	if s.URL != "" {
		if s.URL, err = weburl.CleanWeb(s.URL); err != nil {
			return fault.At("url", err)
		}
		if err := screen.Check(s.URL); err != nil {
			return fault.At("url", err)
		}
	}
	switch {
	case s.BatchSize < 0 || s.BatchSize > MaxBatchSize:
		return fault.Field("batchSize", "must be from 1 to %d", MaxBatchSize)
	case len(s.LinkIDs) > MaxLinkIDs:
		return fault.Field("linkIds", "holds more than %d links", MaxLinkIDs)
	case slices.ContainsFunc(s.Events, func(event EventType) bool { return !slices.Contains(EventTypes, event) }):
		return fault.Field("events", "may only hold %v", EventTypes)
	}
	slices.Sort(s.Events)
	slices.Sort(s.LinkIDs)
	s.Events, s.LinkIDs = slices.Compact(s.Events), slices.Compact(s.LinkIDs)
	if s.Headers != nil {
		s.Headers, err = cleanHeaders(s.Headers)
	}
	return err
}

func cleanHeaders(headers map[string]string) (map[string]string, error) {
	if len(headers) > MaxHeaders {
		return nil, fault.Field("headers", "holds more than %d headers", MaxHeaders)
	}
	cleaned := map[string]string{}
	for name, value := range headers {
		name = textproto.CanonicalMIMEHeaderKey(name)
		_, twice := cleaned[name]
		switch {
		case !headerName.MatchString(name):
			return nil, fault.Field("headers", "a name is up to 100 letters, digits, - and _")
		case slices.Contains(ownHeaders, name) || strings.HasPrefix(name, "Webhook-"):
			return nil, fault.Field("headers."+name, "is set by the sender")
		case twice:
			return nil, fault.Field("headers."+name, "is given twice")
		}
		if err := plaintext.Line("headers."+name, &value, MaxHeaderLength); err != nil {
			return nil, err
		}
		cleaned[name] = value
	}
	return cleaned, nil
}

func (s *Settings) applyTo(e *Endpoint) {
	if s.URL != "" && s.URL != e.URL {
		e.URL, e.Health = s.URL, Health{}
	}
	e.BatchSize = cmp.Or(s.BatchSize, e.BatchSize)
	if s.Events != nil {
		e.Events = s.Events
	}
	if s.LinkIDs != nil {
		e.LinkIDs = s.LinkIDs
	}
	if s.Bots != nil {
		e.Bots = *s.Bots
	}
	if s.Headers != nil {
		e.Headers = s.Headers
	}
}
