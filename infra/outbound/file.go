package outbound

import (
	"context"
	"io"
	"net/http"

	"signpost/domain/domains/doctor"
)

// FileFetcher implements doctor.Fetcher.
type FileFetcher struct {
	client *http.Client
}

// NewFileFetcher returns a fetcher on the given transport: a Guard's, unless the operator's own command asks.
func NewFileFetcher(transport http.RoundTripper) *FileFetcher {
	return &FileFetcher{client: &http.Client{
		Transport: transport, Timeout: fetchTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Fetch returns the answer as it comes, whatever its status.
func (f *FileFetcher) Fetch(ctx context.Context, url string) (doctor.File, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return doctor.File{}, err
	}
	// Apple and Google come as bots, so a firewall that turns bots away must show here too.
	request.Header.Set("User-Agent", "Signpost-Doctor-Bot/1.0")
	response, err := f.client.Do(request)
	if err != nil {
		return doctor.File{}, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, doctor.MaxFileBytes+1))
	return doctor.File{
		Status: response.StatusCode, ContentType: response.Header.Get("Content-Type"), Location: response.Header.Get("Location"),
		Instance: response.Header.Get(doctor.InstanceHeader), Body: body,
	}, err
}
