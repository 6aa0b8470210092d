package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/gofiber/fiber/v2"

	"signpost/domain/account"
	"signpost/domain/base/limit"
)

// submissionField holds a random value that is new each time a page is shown. It tells a second click
// from a second use of the form. A request that only reads, such as the editor's preview, leaves it out.
const submissionField = "submission"

const submissionKept = time.Hour

// storedAnswer is a response, as a repeat of its request gets it.
type storedAnswer struct {
	// Member is who sent the form, or 0.
	Member                account.UserID `json:",omitzero"`
	Status                int
	Location, ContentType string
	Cookies               []string
	Body                  []byte
}

// once handles a form the first time that it is sent, and gives a repeat the same answer. It comes before
// the check of the session, since the first request may have replaced or ended that.
func once(next Handler) Handler {
	return func(r *Request) error {
		if r.Form.Get(submissionField) == "" {
			return next(r)
		}
		if err := r.Dashboard.anonymousForms.Unless(r.SignedIn()).Take(limit.Client(r.Client())); err != nil {
			return err
		}
		var failure error
		earlier, err := r.Dashboard.Submissions.Once(r, r.fingerprint(), submissionKept, func() []byte {
			sender := r.Actor.UserID
			if failure = next(r); failure != nil || !r.tookEffect() {
				return nil
			}
			return r.encodeAnswer(sender)
		})
		switch {
		case err != nil:
			return err
		case earlier != nil:
			return r.replay(earlier)
		}
		return failure
	}
}

// fingerprint is the same for two requests only if one browser sent the same fields from the same page view.
func (r *Request) fingerprint() []byte {
	fingerprint := fmt.Appendf(nil, "%s\n%s", r.HTTP.OriginalURL(), r.Form.Encode())
	if header := &r.HTTP.Request().Header; len(header.MultipartFormBoundary()) > 0 {
		// A file is streamed after this, so its length stands in for it. The page's script covers an edit of the same length.
		fingerprint = fmt.Appendf(fingerprint, "\n%d", header.ContentLength())
	}
	return fingerprint
}

// tookEffect is false for a download, and for an error unless that has signed someone in.
func (r *Request) tookEffect() bool {
	response := r.HTTP.Response()
	return !response.IsBodyStream() && (response.StatusCode() < http.StatusBadRequest || r.startedSession)
}

func (r *Request) encodeAnswer(sender account.UserID) []byte {
	response := r.HTTP.Response()
	answer := storedAnswer{
		Member: sender, Status: response.StatusCode(), Body: response.Body(),
		Location: r.HTTP.GetRespHeader(fiber.HeaderLocation), ContentType: string(response.Header.ContentType()),
	}
	for _, cookie := range response.Header.Cookies() {
		answer.Cookies = append(answer.Cookies, string(cookie))
	}
	encoded, _ := json.Marshal(answer) // texts and numbers always encode
	return encoded
}

func (r *Request) replay(encoded []byte) error {
	var answer storedAnswer
	if err := json.Unmarshal(encoded, &answer); err != nil {
		return err
	}
	// The page may show a new token, so it is replayed only to the member who sent the form.
	if answer.Location == "" && answer.Member != 0 && answer.Member != r.Actor.UserID {
		return errSignedOut
	}
	for _, cookie := range answer.Cookies {
		r.HTTP.Response().Header.Add(fiber.HeaderSetCookie, cookie)
	}
	if answer.Location != "" {
		r.HTTP.Location(answer.Location)
	}
	r.HTTP.Set(fiber.HeaderContentType, answer.ContentType)
	return r.HTTP.Status(answer.Status).Send(answer.Body)
}
