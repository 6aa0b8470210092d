package webhook

import (
	"math/rand/v2"
	"slices"
	"time"
)

const (
	// QueuedBatchSize is the most events in a QueuedBatch.
	QueuedBatchSize = MaxBatchSize
	// Linger is how long a batch waits to fill. With the way through the journal, that makes about a second.
	Linger = 800 * time.Millisecond
	// triesBeforeBisecting lets a brief failure of the receiver pass while the batch keeps its id.
	triesBeforeBisecting = 3
)

// QueuedBatch is one row of an endpoint's queue. A row for each event would cost more than its delivery.
type QueuedBatch struct {
	// ID is 0 until the batch is stored.
	ID        int64
	Events    []EventID
	CreatedAt time.Time
	DueAt     time.Time
	// A Fixed batch is sent as it is, so that a retry has the same id. Others are split and joined to the endpoint's batch size.
	Fixed    bool
	Attempts int
	// Bisected marks one half of a rejected batch. It is bisected again as soon as it is rejected too.
	Bisected bool
	// FailedAlone marks a batch that was still failing when another passed, so its own events are the likely cause.
	// It keeps its back-off when the endpoint recovers.
	FailedAlone bool
}

// request is what goes out in one POST.
type request struct {
	QueuedBatch
	webhookID string
	// period is when its events happened.
	period Gap
	// ended is set once there is a reply, or nothing to send because the events are no longer stored.
	ended bool
	reply Reply
}

// plan cuts the queue into at most limit first tries, and as many retries.
func plan(batches []QueuedBatch, batchSize, limit int, at time.Time) []request {
	var requests, retries []request
	var filling QueuedBatch
	for _, batch := range batches {
		if batch.Fixed {
			for events := range slices.Chunk(batch.Events, batchSize) {
				if batch.Events = events; len(retries) < limit {
					retries = append(retries, request{QueuedBatch: batch})
				}
			}
			continue
		}
		for rest := batch.Events; len(rest) > 0 && len(requests) < limit; {
			taken := min(batchSize-len(filling.Events), len(rest))
			if len(filling.Events) == 0 {
				filling = QueuedBatch{CreatedAt: batch.CreatedAt, DueAt: batch.DueAt, Events: rest[:taken:taken]}
			} else {
				filling.Events = append(filling.Events, rest[:taken]...)
			}
			if rest = rest[taken:]; len(filling.Events) == batchSize {
				requests, filling = append(requests, request{QueuedBatch: filling}), QueuedBatch{}
			}
		}
	}
	if len(filling.Events) > 0 && !filling.DueAt.After(at) {
		requests = append(requests, request{QueuedBatch: filling})
	}
	// Retries go right after the first request: behind all of a long backlog they would never be sent.
	return slices.Insert(requests, min(1, len(requests)), retries...)
}

// pickProbe moves a random first try to the front, so that a run of bad events is not mistaken for an outage.
func pickProbe(requests []request) {
	var firstTries []int
	for i := range requests {
		if requests[i].Attempts == 0 {
			firstTries = append(firstTries, i)
		}
	}
	if len(firstTries) > 0 {
		drawn := firstTries[rand.IntN(len(firstTries))]
		requests[0], requests[drawn] = requests[drawn], requests[0]
	}
}

// retries returns what to queue after a request has failed: nothing after its last try.
func (r *request) retries(at time.Time) []QueuedBatch {
	tries := r.Attempts + 1
	if len(r.Events) > 1 && r.reply.rejected() && (r.Bisected || r.reply.tooLarge() || tries >= triesBeforeBisecting) {
		half := func(events []EventID) QueuedBatch {
			return QueuedBatch{Events: events, CreatedAt: r.CreatedAt, DueAt: at, Fixed: true, Bisected: true}
		}
		middle := len(r.Events) / 2
		return []QueuedBatch{half(r.Events[:middle]), half(r.Events[middle:])}
	}
	if tries >= maxTries {
		return nil
	}
	return []QueuedBatch{{
		Events: r.Events, CreatedAt: r.CreatedAt, DueAt: at.Add(backOff(tries, maxRetryWait)),
		Fixed: true, Attempts: tries, FailedAlone: r.FailedAlone,
	}}
}

// remaining returns the batches that finished requests took events from, and what is left of those batches.
func remaining(batches []QueuedBatch, requests []request) (done []int64, remains []QueuedBatch) {
	ended := map[EventID]bool{}
	for i := range requests {
		if requests[i].ended {
			for _, id := range requests[i].Events {
				ended[id] = true
			}
		}
	}
	for _, batch := range batches {
		size := len(batch.Events)
		batch.Events = slices.DeleteFunc(slices.Clone(batch.Events), func(id EventID) bool { return ended[id] })
		if len(batch.Events) == size {
			continue
		}
		done = append(done, batch.ID)
		if len(batch.Events) > 0 {
			remains = append(remains, batch)
		}
	}
	return done, remains
}
