package link

import (
	"context"

	"signpost/domain/base/fault"
	"signpost/domain/base/password"
)

// Limits on the different passwords of one call, since hashing each takes a twentieth of a second.
const (
	MaxBulkPasswords   = 20
	MaxImportPasswords = 1000
)

// PasswordBatch hashes each password of one call once.
type PasswordBatch struct {
	limit  int
	hashes map[string]string
	// compared says for a stored hash and a password whether they match.
	compared map[[2]string]bool
}

// NewPasswordBatch takes up to limit different passwords.
func NewPasswordBatch(limit int) PasswordBatch {
	return PasswordBatch{limit: limit, hashes: map[string]string{}, compared: map[[2]string]bool{}}
}

func (b PasswordBatch) hash(typed string) (string, error) {
	if hash, ok := b.hashes[typed]; ok || typed == "" {
		return hash, nil
	}
	if len(b.hashes) == b.limit {
		return "", fault.Field("password", "is one too many; send at most %d different passwords at a time", b.limit)
	}
	hash, err := password.Hash(typed)
	if err == nil {
		b.hashes[typed] = hash
	}
	return hash, err
}

// matches reports whether a link is known to have the password. It compares no more hashes than the batch may make.
func (b PasswordBatch) matches(ctx context.Context, l *Link, typed string) bool {
	pair := [2]string{l.PasswordHash, typed}
	if _, known := b.compared[pair]; !known && l.PasswordHash != "" && len(b.compared) < b.limit {
		b.compared[pair], _ = password.Matches(ctx, l.PasswordHash, typed) // on a busy server the password is set anew
	}
	return b.compared[pair]
}
