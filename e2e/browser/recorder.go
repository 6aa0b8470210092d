package browser

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
)

// recorder follows a tab's events.
type recorder struct {
	mainFrame cdp.FrameID

	mu          sync.Mutex
	loading     bool
	navigations []string
	announced   string                      // a navigation that is listed, though its request is yet to come
	documents   map[network.RequestID]int64 // the main frame's requests, and their status
	errors      []string
	tolerated   []string
}

func newRecorder(mainFrame cdp.FrameID) *recorder {
	return &recorder{
		mainFrame: mainFrame,
		documents: map[network.RequestID]int64{},
		// Chromium asks for an icon unbidden, and has no apps to launch.
		tolerated: []string{"/favicon.ico", "Failed to launch '", "Not allowed to launch '"},
	}
}

func (r *recorder) record(event any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.recordNavigation(event)
	r.recordError(event)
}

func (r *recorder) recordNavigation(event any) {
	switch e := event.(type) {
	case *page.EventFrameRequestedNavigation:
		if e.FrameID == r.mainFrame {
			r.navigations, r.announced = append(r.navigations, e.URL), e.URL
			r.loading = r.loading || e.Disposition == page.ClientNavigationDispositionCurrentTab && strings.HasPrefix(e.URL, "http")
		}
	case *network.EventRequestWillBeSent:
		if e.FrameID == r.mainFrame && e.Type == network.ResourceTypeDocument {
			if url := e.Request.URL + e.Request.URLFragment; url != r.announced {
				r.navigations = append(r.navigations, url)
			}
			r.announced, r.documents[e.RequestID] = "", 0
		}
	case *network.EventResponseReceived:
		if _, isDocument := r.documents[e.RequestID]; isDocument {
			r.documents[e.RequestID] = e.Response.Status
		}
	case *page.EventFrameStartedLoading:
		r.loading = r.loading || e.FrameID == r.mainFrame
	case *page.EventFrameStoppedLoading:
		r.loading = r.loading && e.FrameID != r.mainFrame
	}
}

func (r *recorder) recordError(event any) {
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		r.errors = append(r.errors, e.ExceptionDetails.Text+" "+describe(e.ExceptionDetails.Exception))
	case *runtime.EventConsoleAPICalled:
		if e.Type == "error" || e.Type == "assert" {
			r.errors = append(r.errors, describe(e.Args...))
		}
	case *network.EventResponseReceived:
		if r.documents[e.RequestID] >= http.StatusInternalServerError {
			r.errors = append(r.errors, fmt.Sprintf("status %d from %s", e.Response.Status, e.Response.URL))
		}
	case *log.EventEntryAdded: // CSP violations and failed requests among them
		_, isDocument := r.documents[e.Entry.NetworkRequestID]
		if e.Entry.Level == log.EntryLevelError && (!isDocument || e.Entry.Source != log.EntrySourceNetwork) {
			r.errors = append(r.errors, e.Entry.Text+" "+e.Entry.URL)
		}
	}
}

func describe(objects ...*runtime.RemoteObject) string {
	var parts []string
	for _, object := range objects {
		if object != nil {
			parts = append(parts, object.Description+string(object.Value))
		}
	}
	return strings.Join(parts, " ")
}

func (r *recorder) isLoading() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.loading
}

func (r *recorder) tried() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.navigations)
}

func (r *recorder) tolerate(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tolerated = append(r.tolerated, text)
}

func (r *recorder) problems() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.errors), func(message string) bool {
		return slices.ContainsFunc(r.tolerated, func(text string) bool { return strings.Contains(message, text) })
	})
}
