package webhook

import (
	"math/rand/v2"
	"slices"
	"time"
)

const (
	// ParcelSize is the most events in a parcel.
	ParcelSize = MaxBatchSize
	// Linger is how long a batch waits to fill. With the way through the journal, that makes about a second.
	Linger = 800 * time.Millisecond
	// QueuedFor is how long an event can wait, also for an endpoint that is paused or disabled.
	QueuedFor = 7 * 24 * time.Hour
	// triesBeforeHalving gives a receiver's passing trouble time to end while the batch keeps its id.
	triesBeforeHalving = 3
)

// Parcel is a stretch of an endpoint's queue. A row for each event would cost more than its delivery.
type Parcel struct {
	// ID is 0 until the parcel is stored.
	ID        int64
	Events    []EventID
	CreatedAt time.Time
	DueAt     time.Time
	// Sealed parcels leave as a request of their own. Others are cut and joined to the endpoint's batch size.
	Sealed   bool
	Attempts int
	// Half marks a part of a rejected batch, which is halved again as soon as it is rejected too.
	Half bool
	// Suspect marks a parcel that had failed when another passed. It keeps its back-off when the endpoint recovers.
	Suspect bool
}

// request is what goes out in one POST.
type request struct {
	Parcel
	webhookID string
	// ended is set once there is a reply, or nothing to send because the events are no longer stored.
	ended bool
	reply Reply
}

// plan cuts parcels into requests, first tries before retries.
func plan(parcels []Parcel, batchSize int, at time.Time) []request {
	var requests, retries []request
	var filling Parcel
	for _, parcel := range parcels {
		if parcel.Sealed {
			for events := range slices.Chunk(parcel.Events, batchSize) {
				parcel.Events = events
				retries = append(retries, request{Parcel: parcel})
			}
			continue
		}
		for rest := parcel.Events; len(rest) > 0; {
			taken := min(batchSize-len(filling.Events), len(rest))
			if len(filling.Events) == 0 {
				filling = Parcel{CreatedAt: parcel.CreatedAt, DueAt: parcel.DueAt, Events: rest[:taken:taken]}
			} else {
				filling.Events = append(filling.Events, rest[:taken]...)
			}
			if rest = rest[taken:]; len(filling.Events) == batchSize {
				requests, filling = append(requests, request{Parcel: filling}), Parcel{}
			}
		}
	}
	if len(filling.Events) > 0 && !filling.DueAt.After(at) {
		requests = append(requests, request{Parcel: filling})
	}
	// Retries go right after the first request: behind all of a long backlog they would never get their turn.
	return slices.Insert(requests, min(1, len(requests)), retries...)
}

// pickProbe moves a first try, drawn by lot, to the front, so that a run of bad events does not pass for an outage.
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

// followUp returns what to queue after a request has failed: nothing after its last try.
func (r *request) followUp(at time.Time) []Parcel {
	tries := r.Attempts + 1
	if len(r.Events) > 1 && r.reply.rejected() && (r.Half || r.reply.tooLarge() || tries >= triesBeforeHalving) {
		half := func(events []EventID) Parcel {
			return Parcel{Events: events, CreatedAt: r.CreatedAt, DueAt: at, Sealed: true, Half: true}
		}
		middle := len(r.Events) / 2
		return []Parcel{half(r.Events[:middle]), half(r.Events[middle:])}
	}
	if tries >= maxTries {
		return nil
	}
	return []Parcel{{
		Events: r.Events, CreatedAt: r.CreatedAt, DueAt: at.Add(backOff(tries, maxRetryWait)),
		Sealed: true, Attempts: tries, Suspect: r.Suspect,
	}}
}

// leftOver returns the parcels that ended requests have drawn on, and what remains of them.
func leftOver(parcels []Parcel, requests []request) (spent []int64, remains []Parcel) {
	ended := map[EventID]bool{}
	for i := range requests {
		if requests[i].ended {
			for _, id := range requests[i].Events {
				ended[id] = true
			}
		}
	}
	for _, parcel := range parcels {
		size := len(parcel.Events)
		parcel.Events = slices.DeleteFunc(slices.Clone(parcel.Events), func(id EventID) bool { return ended[id] })
		if len(parcel.Events) == size {
			continue
		}
		spent = append(spent, parcel.ID)
		if len(parcel.Events) > 0 {
			remains = append(remains, parcel)
		}
	}
	return spent, remains
}
