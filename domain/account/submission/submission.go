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
	"sync"
	"time"

	"signpost/domain/base/clock"
	"signpost/domain/base/fault"
)

const (
	// maxWait is how long a repeat waits for the first request to finish.
	maxWait      = 45 * time.Second
	pollInterval = 50 * time.Millisecond
	// lease is how long a claim outlasts a process that died with it. It is within maxWait, so that one repeat gets through.
	lease = 30 * time.Second
)

var errUnfinished = fault.New(fault.Conflict,
	"this request was sent already and has no answer yet; look whether it took effect before you send a new one")

// Store keeps submissions until they expire.
type Store interface {
	// ClaimSubmission reports true to exactly one caller for an id, until that one releases it or it expires.
	ClaimSubmission(ctx context.Context, id string, expiresAt time.Time) (bool, error)
	// SubmissionAnswer returns nil for a submission that is still being handled, and a NotFound fault for none.
	SubmissionAnswer(ctx context.Context, id string) ([]byte, error)
	// KeepSubmission moves its expiry. answer is nil while it is being handled.
	KeepSubmission(ctx context.Context, id string, answer []byte, expiresAt time.Time) error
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
	encrypted, err := s.claimOrWait(ctx, id)
	if err != nil {
		return nil, err
	}
	if encrypted != nil {
		return encryption.Open(nil, nil, encrypted, nil)
	}
	if answer := s.whileLeased(id, handle); answer == nil {
		err = s.store.ReleaseSubmission(ctx, id)
	} else {
		err = s.store.KeepSubmission(ctx, id, encryption.Seal(nil, nil, answer, nil), time.Now().Add(keptFor))
	}
	if err != nil {
		// The work is done, so its sender gets the answer.
		s.log.Warn("the answer to a request could not be stored", "error", err)
	}
	return nil, nil
}

// whileLeased renews a claim for as long as handle runs, which for an upload may be many minutes.
func (s *Service) whileLeased(id string, handle func() []byte) []byte {
	// Fiber reuses a request's context, so the goroutine gets one of its own.
	renewing, stop := context.WithCancel(context.Background())
	var renewer sync.WaitGroup
	defer renewer.Wait()
	defer stop()
	renewer.Go(func() {
		for clock.Sleep(renewing, lease/3) {
			if err := s.store.KeepSubmission(renewing, id, nil, time.Now().Add(lease)); err != nil && renewing.Err() == nil {
				s.log.Warn("the claim on a request could not be renewed", "error", err)
			}
		}
	})
	return handle()
}

// claimOrWait returns the stored answer, or nil once the submission is the caller's to handle.
func (s *Service) claimOrWait(ctx context.Context, id string) ([]byte, error) {
	for deadline := time.Now().Add(maxWait); time.Now().Before(deadline); {
		answer, err := s.store.SubmissionAnswer(ctx, id)
		if fault.Is(err, fault.NotFound) {
			var claimed bool
			if claimed, err = s.store.ClaimSubmission(ctx, id, time.Now().Add(lease)); claimed {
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
