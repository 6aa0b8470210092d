package link

import (
	"context"
	"errors"
	"runtime"

	"golang.org/x/crypto/bcrypt"
	"golang.org/x/sync/semaphore"

	"signpost/domain/base/fault"
)

// Limits on the different passwords of one call, since hashing each takes a twentieth of a second.
const (
	MaxBulkPasswords   = 20
	MaxImportPasswords = 1000
)

// ErrHashingBusy refuses a password that has waited too long to be hashed.
var ErrHashingBusy = fault.New(fault.Unavailable, "the server is busy with other passwords; try again shortly")

// hashing leaves most of the cores to clicks. Like the cores, it belongs to the whole process.
var hashing = semaphore.NewWeighted(int64(max(1, runtime.GOMAXPROCS(0)/4)))

// HashPassword returns what is stored for a link's password, and "" for no password.
func HashPassword(password string) (string, error) {
	if password == "" {
		return "", nil
	}
	_ = hashing.Acquire(context.Background(), 1) // it fails only with its context
	defer hashing.Release(1)
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
	if errors.Is(err, bcrypt.ErrPasswordTooLong) {
		return "", fault.Field("password", "is longer than 72 bytes")
	}
	return string(hash), err
}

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

func (b PasswordBatch) hash(password string) (string, error) {
	if hash, ok := b.hashes[password]; ok || password == "" {
		return hash, nil
	}
	if len(b.hashes) == b.limit {
		return "", fault.Field("password", "is one too many; send at most %d different passwords at a time", b.limit)
	}
	hash, err := HashPassword(password)
	if err == nil {
		b.hashes[password] = hash
	}
	return hash, err
}

// matches reports whether a link is known to have the password. It compares no more hashes than the batch may make.
func (b PasswordBatch) matches(ctx context.Context, l *Link, password string) bool {
	pair := [2]string{l.PasswordHash, password}
	if _, known := b.compared[pair]; !known && l.PasswordHash != "" && len(b.compared) < b.limit {
		b.compared[pair], _ = l.OpensWith(ctx, password) // on a busy server the password is set anew
	}
	return b.compared[pair]
}

// OpensWith reports whether password is the link's.
func (l *Link) OpensWith(ctx context.Context, password string) (bool, error) {
	if hashing.Acquire(ctx, 1) != nil {
		return false, ErrHashingBusy
	}
	defer hashing.Release(1)
	return bcrypt.CompareHashAndPassword([]byte(l.PasswordHash), []byte(password)) == nil, nil
}
