package firebase

import (
	"cmp"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"

	"signpost/domain/account"
	"signpost/domain/base/fault"
	"signpost/domain/dynamiclink"
	"signpost/domain/link"
	"signpost/domain/link/key"
)

type createRequest struct {
	LongDynamicLink string
	DynamicLinkInfo *info
	Suffix          struct{ Option, CustomSuffix string }
	Name            string
	// Google's clients send these, which mean nothing here.
	SdkVersion, ProjectID string
}

// creation is the part that the answers of both operations share.
type creation struct {
	PreviewLink string                `json:"previewLink"`
	Warning     []dynamiclink.Warning `json:"warning,omitempty"`
}

type shortLinkAnswer struct {
	ShortLink string `json:"shortLink"`
	creation
}

type managedLinkAnswer struct {
	ManagedShortLink managedLink `json:"managedShortLink"`
	creation
}

type managedLink struct {
	Link         string    `json:"link"`
	LinkName     string    `json:"linkName,omitempty"`
	CreationTime time.Time `json:"creationTime"`
	Visibility   string    `json:"visibility"`
}

func (a handlers) createShortLink(c *fiber.Ctx, actor account.Actor) (shortLinkAnswer, error) {
	made, rest, err := a.create(c, actor)
	return shortLinkAnswer{ShortLink: made.ShortURL, creation: rest}, err
}

func (a handlers) createManagedLink(c *fiber.Ctx, actor account.Actor) (managedLinkAnswer, error) {
	made, rest, err := a.create(c, actor)
	managed := managedLink{Link: made.ShortURL, LinkName: made.Title, CreationTime: made.CreatedAt, Visibility: "UNARCHIVED"}
	return managedLinkAnswer{ManagedShortLink: managed, creation: rest}, err
}

func (a handlers) create(c *fiber.Ctx, actor account.Actor) (link.Link, creation, error) {
	body, unknown, err := decode(c.Body())
	if err != nil {
		return link.Link{}, creation{}, err
	}
	request, warnings, err := body.translate()
	if err != nil {
		return link.Link{}, creation{}, err
	}
	made, _, err := a.Links.Create(c.UserContext(), actor, request)
	if problem := fault.As(err); problem != nil && problem.Field == "domain" {
		err = fault.Field("domainUriPrefix", "%s; only a domain of your own can move, so not one under page.link", problem.Message)
	}
	return made, creation{PreviewLink: made.ShortURL + "?d=1", Warning: append(warnings, unknown...)}, err
}

func (r *createRequest) translate() (link.Request, []dynamiclink.Warning, error) {
	prefix, values, err := r.parts()
	if err != nil {
		return link.Request{}, nil, err
	}
	request, warnings, err := dynamiclink.Translate(values)
	if err != nil {
		return link.Request{}, nil, err
	}
	if prefix != "" && !strings.Contains(prefix, "://") {
		prefix = "https://" + prefix
	}
	place, err := url.Parse(prefix)
	if err != nil {
		return link.Request{}, nil, fault.Field("domainUriPrefix", "is not a URL like https://go.shop.example")
	}
	request.Title, request.Domain, request.KeyPrefix = r.Name, place.Host, strings.Trim(place.Path, "/")

	switch r.Suffix.Option {
	case "", "OPTION_UNSPECIFIED", "UNGUESSABLE":
		request.KeyScheme = key.SchemeUnguessable
	case "SHORT":
		request.KeyScheme = key.SchemeSequence
	case "CUSTOM":
		suffix := strings.TrimSpace(r.Suffix.CustomSuffix)
		if _, err := key.ParseCustom(suffix); err != nil {
			return link.Request{}, nil, fault.At("suffix.customSuffix", err)
		}
		request.Key, request.KeyPrefix = path.Join(request.KeyPrefix, suffix), ""
	default:
		return link.Request{}, nil, fault.Field("suffix.option", "must be UNGUESSABLE, SHORT or CUSTOM")
	}
	return request, warnings, nil
}

// parts returns the link's prefix and its parameters, from whichever form the request has.
func (r *createRequest) parts() (prefix string, values url.Values, err error) {
	switch described := r.DynamicLinkInfo; {
	case (described == nil) == (r.LongDynamicLink == ""):
		return "", nil, fault.New(fault.Invalid, "send either longDynamicLink or dynamicLinkInfo")
	case described != nil:
		return strings.TrimSpace(cmp.Or(described.DomainURIPrefix, described.DynamicLinkDomain)), described.parameters(), nil
	}
	prefix, query, _ := strings.Cut(strings.TrimSpace(r.LongDynamicLink), "?")
	values, err = dynamiclink.ParseQuery(query)
	return prefix, values, err
}
