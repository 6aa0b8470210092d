package dashboard

import (
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"net/url"
	"time"

	"github.com/gofiber/fiber/v2"

	"signpost/domain/base/fault"
)

const (
	csrfField    = "csrf"
	csrfLifetime = 365 * 24 * time.Hour
)

// csrfToken returns the token for this browser's forms, which is also its cookie.
func (r *request) csrfToken() string {
	token := r.cookie(csrfCookie)
	if token == "" {
		token = rand.Text()
		r.setCookie(csrfCookie, token, csrfLifetime)
	}
	return token
}

// fromOwnForm reads a POST's form, and refuses one that another site made the browser send.
// The form is handled once however often it is sent, and in the workspace that its page showed.
func fromOwnForm(next handler) handler {
	return fromOwnFormReadBy(func(r *request) (*form, error) { return readForm(r.http) }, next)
}

// fromOwnFormReadBy is fromOwnForm for a body that is too large to be read whole.
func fromOwnFormReadBy(read func(*request) (*form, error), next handler) handler {
	return func(r *request) (err error) {
		if !r.isSameOrigin() {
			return fault.New(fault.Forbidden, "this form was sent from another site")
		}
		if r.form, err = read(r); err != nil {
			return err
		}
		expected := r.cookie(csrfCookie)
		if expected == "" || subtle.ConstantTimeCompare([]byte(expected), []byte(r.form.Get(csrfField))) != 1 {
			return fault.New(fault.Forbidden, "this form is out of date, or cookies are off; go back, reload the page and try again")
		}
		return once(inShownWorkspace(next))(r)
	}
}

func (r *request) isSameOrigin() bool {
	return r.dashboard.origins.Check(&http.Request{
		Method: http.MethodPost,
		Host:   string(r.dashboard.server.Host(r.http)),
		URL:    &url.URL{Path: r.http.Path()},
		Header: http.Header{"Sec-Fetch-Site": {r.http.Get("Sec-Fetch-Site")}, "Origin": {r.http.Get(fiber.HeaderOrigin)}},
	}) == nil
}
