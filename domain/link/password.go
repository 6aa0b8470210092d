package link

import (
	"errors"

	"golang.org/x/crypto/bcrypt"

	"signpost/domain/fault"
)

// HashPassword returns what is stored for a link's password, and "" for no password.
func HashPassword(password string) (string, error) {
	if password == "" {
		return "", nil
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
	if errors.Is(err, bcrypt.ErrPasswordTooLong) {
		return "", fault.Field("password", "is longer than 72 bytes")
	}
	return string(hash), err
}

// OpensWith reports whether password is the link's.
func (l *Link) OpensWith(password string) bool {
	return bcrypt.CompareHashAndPassword([]byte(l.PasswordHash), []byte(password)) == nil
}
