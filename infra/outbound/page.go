package outbound

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"time"

	"golang.org/x/net/html/charset"

	"signpost/domain/link/preview"
)

const (
	fetchTimeout = 10 * time.Second
	maxPageBytes = 1 << 20
	maxRedirects = 5
	// "bot" keeps this fetch out of the destination's visitor counts.
	fetchAgent = "Mozilla/5.0 (compatible; Signpost-Preview-Bot/1.0)"
)

// PageFetcher reads the preview tags of destinations.
type PageFetcher struct {
	client *http.Client
}

// NewPageFetcher returns a PageFetcher whose every hop passes g.
func NewPageFetcher(g *Guard) *PageFetcher {
	return &PageFetcher{client: &http.Client{Transport: g.Transport(), Timeout: fetchTimeout, CheckRedirect: limitRedirects}}
}

// FetchHead returns the sanitised head found in the first megabyte of the HTML page at url.
func (f *PageFetcher) FetchHead(ctx context.Context, url string) (head string, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	request.Header.Set("User-Agent", fetchAgent)
	request.Header.Set("Accept", "text/html, application/xhtml+xml")
	response, err := f.client.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()

	if response.StatusCode/100 != 2 {
		return "", fmt.Errorf("the page answered with status %d", response.StatusCode)
	}
	contentType := response.Header.Get("Content-Type")
	if media, _, _ := mime.ParseMediaType(contentType); media != "text/html" && media != "application/xhtml+xml" {
		return "", fmt.Errorf("the page is %.100q, not HTML", media)
	}
	page, err := charset.NewReader(io.LimitReader(response.Body, maxPageBytes), contentType)
	if errors.Is(err, io.EOF) {
		return "", nil
	}
	if err != nil {
		return "", fmt.Errorf("read the page: %w", err)
	}
	return preview.Extract(page, response.Request.URL)
}

var errRedirects = fmt.Errorf("more than %d redirects", maxRedirects)

func limitRedirects(_ *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return errRedirects
	}
	return nil
}
