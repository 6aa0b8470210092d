package account

import (
	"net/mail"
	"strings"

	"signpost/domain/base/fault"
)

// maxEmailBytes is SMTP's limit on a path.
const maxEmailBytes = 254

// CleanEmail checks a bare address, and lower-cases it so that one mailbox is one account.
func CleanEmail(typed string) (string, error) {
	email := strings.ToLower(strings.TrimSpace(typed))
	if email == "" {
		return "", fault.Field("email", "is required")
	}
	if len(email) > maxEmailBytes {
		return "", fault.Field("email", "is longer than %d bytes", maxEmailBytes)
	}
	if parsed, err := mail.ParseAddress(email); err != nil || parsed.Address != email {
		return "", fault.Field("email", "is not an address like name@example.com")
	}
	return email, nil
}

// Mailbox drops a +suffix, which would otherwise give one inbox any number of rate limits.
func Mailbox(email string) string {
	name, host, _ := strings.Cut(email, "@")
	name, _, _ = strings.Cut(name, "+")
	return name + "@" + host
}
