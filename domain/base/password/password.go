// Package password hashes the passwords of links and shared reports, and limits guesses at them.
package password

import (
	"context"
	"errors"
	"runtime"

	"golang.org/x/crypto/bcrypt"
	"golang.org/x/sync/semaphore"

	"signpost/domain/base/fault"
)

var errBusy = fault.New(fault.Unavailable, "the server is busy with other passwords; try again shortly")

// hashing leaves most of the cores to clicks. Like the cores, it belongs to the whole process.
var hashing = semaphore.NewWeighted(int64(max(1, runtime.GOMAXPROCS(0)/4)))

// Hash returns what is stored for a password, and "" for no password.
func Hash(password string) (string, error) {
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

// Matches reports whether a hash is the password's.
func Matches(ctx context.Context, hash, password string) (bool, error) {
	if hashing.Acquire(ctx, 1) != nil {
		return false, errBusy
	}
	defer hashing.Release(1)
	return bcrypt.CompareHashAndPassword([]byte(hash), []byte(password)) == nil, nil
}
