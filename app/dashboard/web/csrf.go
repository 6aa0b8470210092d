package web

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
func (r *Request) csrfToken() string {
	token := r.Cookie(csrfCookie)
	if token == "" {
		token = rand.Text()
		r.SetCookie(csrfCookie, token, csrfLifetime)
	}
	return token
}

// WithForm reads a POST's form with read, and refuses one that another site made the browser send.
// The form is handled once however often it is sent, and in the workspace that its page showed.
func WithForm(read func(*Request) (*Form, error), next Handler) Handler {
	return func(r *Request) (err error) {
		if !r.isSameOrigin() {
			return fault.New(fault.Forbidden, "this form was sent from another site")
		}
		if r.Form, err = read(r); err != nil {
			return err
		}
		expected := r.Cookie(csrfCookie)
		if expected == "" || subtle.ConstantTimeCompare([]byte(expected), []byte(r.Form.Get(csrfField))) != 1 {
			return fault.New(fault.Forbidden, "this form is out of date, or cookies are off; go back, reload the page and try again")
		}
		return once(InShownWorkspace(next))(r)
	}
}

func (r *Request) isSameOrigin() bool {
	return r.Dashboard.origins.Check(&http.Request{
		Method: http.MethodPost,
		Host:   string(r.Dashboard.Server.Host(r.HTTP)),
		URL:    &url.URL{Path: r.HTTP.Path()},
		Header: http.Header{"Sec-Fetch-Site": {r.HTTP.Get("Sec-Fetch-Site")}, "Origin": {r.HTTP.Get(fiber.HeaderOrigin)}},
	}) == nil
}
