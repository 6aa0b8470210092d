package link

import (
	"errors"

	"golang.org/x/crypto/bcrypt"

	"signpost/domain/fault"
)

// MaxBulkPasswords bounds the different passwords of one call, since hashing each takes a twentieth of a second.
const MaxBulkPasswords = 20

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

// passwordBatch hashes each password of one call once.
type passwordBatch map[string]string

func (b passwordBatch) hash(password string) (string, error) {
	if hash, ok := b[password]; ok || password == "" {
		return hash, nil
	}
	if len(b) == MaxBulkPasswords {
		return "", fault.Field("password", "is one too many; a call may hold %d different passwords", MaxBulkPasswords)
	}
	hash, err := HashPassword(password)
	if err == nil {
		b[password] = hash
	}
	return hash, err
}

// OpensWith reports whether password is the link's.
func (l *Link) OpensWith(password string) bool {
	return bcrypt.CompareHashAndPassword([]byte(l.PasswordHash), []byte(password)) == nil
}
