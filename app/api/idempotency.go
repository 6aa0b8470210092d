package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gofiber/fiber/v2"

	"signpost/domain/base/fault"
	"signpost/domain/base/limit"
)

const (
	idempotencyHeader      = "Idempotency-Key"
	idempotencyKept        = 24 * time.Hour
	maxIdempotencyKeyBytes = 255
)

var errKeyReused = fault.New(fault.Invalid, "this %s was used for another request; use a new key for each", idempotencyHeader)

func idempotencyParameter() *huma.Param {
	return &huma.Param{
		Name: idempotencyHeader, In: "header", Schema: &huma.Schema{Type: huma.TypeString, MaxLength: new(maxIdempotencyKeyBytes)},
		Description: "Makes the call safe to repeat. For 24 hours the same token, key and request get the first successful answer again.",
	}
}

// storedAnswer is a response, as a repeat of its request gets it.
type storedAnswer struct {
	URL                   string
	BodyDigest            []byte
	Status                int
	Location, ContentType string
	Body                  []byte
}

// once runs handle, unless a POST with the same Idempotency-Key has succeeded; then it gives that one's answer.
// An error is not stored, so the key can be used again with a corrected request.
func (a *API) once(call caller, handle func()) error {
	c, key := call.request, call.request.Get(idempotencyHeader)
	if key == "" || c.Method() != http.MethodPost {
		handle()
		return nil
	}
	if len(key) > maxIdempotencyKeyBytes {
		return fault.New(fault.Invalid, "the %s is longer than %d bytes", idempotencyHeader, maxIdempotencyKeyBytes)
	}
	if err := a.anonymousKeys.Unless(call.UserID != 0).Take(limit.Client(a.server.Client(c))); err != nil {
		return err
	}
	digestBody := a.server.DigestBody(c)
	fingerprint, err := fingerprintOf(c, key, digestBody)
	if err != nil {
		return err
	}
	earlier, err := a.Submissions.Once(call, fingerprint, idempotencyKept, func() []byte {
		if handle(); c.Response().StatusCode() >= http.StatusBadRequest {
			return nil
		}
		digest, _ := digestBody()                // a body that broke off has no digest, and so equals no repeat
		encoded, _ := json.Marshal(storedAnswer{ // texts and numbers always encode
			URL: c.OriginalURL(), BodyDigest: digest, Status: c.Response().StatusCode(), Body: c.Response().Body(),
			Location: c.GetRespHeader(fiber.HeaderLocation), ContentType: c.GetRespHeader(fiber.HeaderContentType),
		})
		return encoded
	})
	if err != nil || earlier == nil {
		return err
	}
	return replay(c, earlier, digestBody)
}

// fingerprintOf scopes a key to its token. Callers without a token are told apart by their requests.
func fingerprintOf(c *fiber.Ctx, key string, digestBody func() ([]byte, error)) ([]byte, error) {
	if token := BearerToken(c); token != "" {
		return fmt.Appendf(nil, "%s\n%s", token, key), nil
	}
	digest, err := digestBody()
	return fmt.Appendf(digest, "%s\n%s", c.OriginalURL(), key), err
}

func replay(c *fiber.Ctx, encoded []byte, digestBody func() ([]byte, error)) error {
	var stored storedAnswer
	if err := json.Unmarshal(encoded, &stored); err != nil {
		return err
	}
	digest, err := digestBody()
	if err != nil {
		return err
	}
	if stored.URL != c.OriginalURL() || !bytes.Equal(stored.BodyDigest, digest) {
		return errKeyReused
	}
	if stored.Location != "" {
		c.Location(stored.Location)
	}
	c.Set(fiber.HeaderContentType, stored.ContentType)
	c.Set("Idempotent-Replayed", "true")
	return c.Status(stored.Status).Send(stored.Body)
}
