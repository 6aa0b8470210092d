package click

import (
	"context"
	"strings"

	"signpost/domain/base/fault"
	"signpost/domain/base/weburl"
	"signpost/domain/domains"
	"signpost/domain/dynamiclink"
	"signpost/domain/link"
	"signpost/domain/link/key"
)

var errNoLink = fault.Missing("link")

// find returns the link that the path names, or else the one that a long link's query describes.
func find(ctx context.Context, links Links, screen weburl.Screen, request *Request) (*link.Link, error) {
	found, err := findByPath(ctx, links, request)
	if err != nil && fault.Is(err, fault.NotFound) && HasLongLink(request.Query) && !key.Reserved(request.Path) {
		return longLink(request, screen)
	}
	return found, err
}

// findByPath tries a path that names no link again as key.Repair leaves it, and then corrects the request.
func findByPath(ctx context.Context, links Links, request *Request) (*link.Link, error) {
	if request.Path == "" {
		return nil, errNoLink
	}
	domain := request.Domain.Home().ID
	found, err := links.Find(ctx, domain, request.Path)
	if err == nil || !fault.Is(err, fault.NotFound) {
		return found, err
	}
	path, query := key.Repair(request.Path)
	if path == "" || path == request.Path {
		return nil, err
	}
	if found, err = links.Find(ctx, domain, path); err == nil {
		request.Path, request.Query = path, strings.Trim(query+"&"+request.Query, "&")
	}
	return found, err
}

// HasLongLink reports whether a query is that of a Firebase long link.
func HasLongLink(query string) bool {
	return strings.HasPrefix(query, "link=") || strings.Contains(query, "&link=")
}

func longLink(request *Request, screen weburl.Screen) (*link.Link, error) {
	home := request.Domain.Home()
	if len(home.LongLinkPatterns) == 0 {
		return nil, fault.New(fault.Invalid, "long links are not allowed on this domain")
	}
	values, err := dynamiclink.ParseQuery(request.Query)
	if err != nil {
		return nil, err
	}
	described, _, err := dynamiclink.Translate(values)
	if err != nil {
		return nil, err
	}
	long := &link.Link{Key: request.Path, Spec: described.Spec, DomainID: home.ID, WorkspaceID: home.WorkspaceID, Long: true}
	if err := long.Clean(); err != nil {
		return nil, err
	}
	// The payload is judged as it was written, before gclid is added to it.
	payload, _ := weburl.CleanWeb(values.Get("link")) // Translate has checked it
	for _, destination := range []string{payload, long.DesktopURL, long.IOS.FallbackURL, long.IOS.IPadFallbackURL, long.Android.FallbackURL} {
		allowed := destination == "" || home.AllowsLongLinksTo(destination) && screen.Check(destination) == nil
		if !allowed && !home.Apps.HasStorePage(destination) {
			return nil, fault.New(fault.Invalid, "the domain does not allow long links to lead to %.200s", destination)
		}
	}
	return long, nil
}

// asksForTester looks for Firebase's d=1. On a link that forwards its query, d belongs to the destination.
func asksForTester(request *Request, found *link.Link, err error) bool {
	if !strings.Contains("&"+request.Query+"&", "&d=1&") {
		return false
	}
	return err == nil && !found.ForwardsWholeQuery() || fault.Is(err, fault.Invalid)
}

// URLOf returns the address of the link that the request found, on its domain's own host.
func (r *Request) URLOf(found *link.Link) string {
	address := r.Domain.Home().ShortURL(found.Key)
	if !found.Long {
		return address
	}
	_, query := readMarkers(r.Query)
	return weburl.AddQuery(address, query)
}

// locate sets the request's domain, path and query from a URL.
func (r *Request) locate(directory *domains.Directory, typed string) error {
	place, err := directory.Locate(typed)
	r.Domain, r.Path, r.Query = place.Domain, place.Path, place.Query
	return fault.At("url", err)
}
