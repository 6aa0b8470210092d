// Package submission makes a form or an API call safe to send twice: the first request does the work, and any other
// gets the same answer, on whichever replica it arrives.
package submission

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha512"
	"encoding/hex"
	"log/slog"
	"time"

	"signpost/domain/base/clock"
	"signpost/domain/base/fault"
)

const (
	// maxWait is how long a repeat waits for the first request to finish.
	maxWait      = 45 * time.Second
	pollInterval = 50 * time.Millisecond
)

var errUnfinished = fault.New(fault.Conflict,
	"this request was sent already and has no answer yet; look whether it took effect before you send a new one")

// Store keeps submissions until they expire.
type Store interface {
	// ClaimSubmission reports true to exactly one caller for an id, until that one releases it.
	ClaimSubmission(ctx context.Context, id string, expiresAt time.Time) (bool, error)
	// SubmissionAnswer returns nil for a submission that is still being handled, and a NotFound fault for none.
	SubmissionAnswer(ctx context.Context, id string) ([]byte, error)
	AnswerSubmission(ctx context.Context, id string, answer []byte) error
	ReleaseSubmission(ctx context.Context, id string) error
}

// Service remembers the answers to requests.
type Service struct {
	store Store
	log   *slog.Logger
}

// NewService returns a service that shares its memory with every other on the same store.
func NewService(store Store, log *slog.Logger) *Service {
	return &Service{store: store, log: log}
}

// Once calls handle, unless it was called for the same fingerprint within keptFor; then it returns that call's answer.
// handle returns nil if it changed nothing, which lets the same request be tried again.
//
// An answer may hold a session or a new token, so it is stored encrypted with a key derived from the
// fingerprint, which must therefore include a secret of the sender's.
func (s *Service) Once(ctx context.Context, fingerprint []byte, keptFor time.Duration, handle func() []byte) (earlier []byte, err error) {
	id, encryption, err := derive(fingerprint)
	if err != nil {
		return nil, err
	}
	encrypted, err := s.claimOrWait(ctx, id, keptFor)
	if err != nil {
		return nil, err
	}
	if encrypted != nil {
		return encryption.Open(nil, nil, encrypted, nil)
	}
	if answer := handle(); answer == nil {
		err = s.store.ReleaseSubmission(ctx, id)
	} else {
		err = s.store.AnswerSubmission(ctx, id, encryption.Seal(nil, nil, answer, nil))
	}
	if err != nil {
		// The work is done, so its sender gets the answer. The claim stays, and refuses a repeat.
		s.log.Warn("the answer to a request could not be stored", "error", err)
	}
	return nil, nil
}

// claimOrWait returns the stored answer, or nil once the submission is the caller's to handle.
func (s *Service) claimOrWait(ctx context.Context, id string, keptFor time.Duration) ([]byte, error) {
	for deadline := time.Now().Add(maxWait); time.Now().Before(deadline); {
		answer, err := s.store.SubmissionAnswer(ctx, id)
		if fault.Is(err, fault.NotFound) {
			var claimed bool
			if claimed, err = s.store.ClaimSubmission(ctx, id, time.Now().Add(keptFor)); claimed {
				return nil, err
			}
		}
		if answer != nil || err != nil {
			return answer, err
		}
		if !clock.Sleep(ctx, pollInterval) {
			return nil, ctx.Err()
		}
	}
	return nil, errUnfinished
}

// derive splits the fingerprint's hash into the id that is stored and the key that is not.
func derive(fingerprint []byte) (id string, encryption cipher.AEAD, err error) {
	sum := sha512.Sum512(fingerprint)
	block, err := aes.NewCipher(sum[32:])
	if err != nil {
		return "", nil, err
	}
	encryption, err = cipher.NewGCMWithRandomNonce(block)
	return hex.EncodeToString(sum[:32]), encryption, err
}
