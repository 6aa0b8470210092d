package db

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"signpost/domain/base/change"
)

const (
	// changesKept outlasts any pause of a healthy process. One that was away longer forgets everything.
	changesKept    = time.Hour
	changesPerPoll = 5000
	// pollTimeout gives up on a dead connection long before a listener would have to.
	pollTimeout = 5 * time.Second
)

// Listener forgets what a change made stale. If it fails, it hears of the change again,
// and the topic's later listeners wait until then.
type Listener func(ctx context.Context, subject string) error

// feed tells caches of changes: those of this process at their commit, and those of others by polling.
// Polling a table works alike on both databases and behind a pooler, and unlike LISTEN it
// loses nothing in an outage, so a cache need not be emptied after one.
type feed struct {
	mutex     sync.RWMutex
	listeners map[change.Topic][]Listener
	// seen and unheard are used by PollChanges alone.
	seen    int64
	unheard []change.Change
}

type changeRow struct {
	ID      int64
	Topic   change.Topic
	Subject string
}

// Listen registers a listener for a topic.
func (s *DB) Listen(topic change.Topic, listener Listener) {
	s.feed.mutex.Lock()
	defer s.feed.mutex.Unlock()
	s.feed.listeners[topic] = append(s.feed.listeners[topic], listener)
}

// PollChanges tells the listeners what has changed since the last call. Only one goroutine may call it.
func (s *DB) PollChanges(ctx context.Context) error {
	changes, err := s.nextChanges(ctx)
	if err != nil {
		return err
	}
	// What failed before comes last, so that it holds up nothing else.
	s.feed.unheard, err = s.feed.tell(ctx, withoutRepeats(append(changes, s.feed.unheard...)))
	return err
}

func (s *DB) nextChanges(ctx context.Context) (changes []change.Change, err error) {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	var rows []changeRow
	err = s.LookUp(ctx).Table("changes").Where("id > ?", s.feed.seen).Order("id").Limit(changesPerPoll).Find(&rows).Error
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	last := rows[len(rows)-1].ID
	if missedSome := last-s.feed.seen > int64(len(rows)); missedSome {
		for _, topic := range change.Topics {
			changes = append(changes, change.Change{Topic: topic})
		}
	}
	for _, row := range rows {
		changes = append(changes, change.Change{Topic: row.Topic, Subject: row.Subject})
	}
	s.feed.seen = last
	return changes, nil
}

// withoutRepeats drops each change that an earlier one covers. A listener reads the present, so once is enough.
func withoutRepeats(changes []change.Change) []change.Change {
	told := map[change.Change]bool{}
	return slices.DeleteFunc(changes, func(changed change.Change) bool {
		covered := told[changed] || told[change.Change{Topic: changed.Topic}]
		told[changed] = true
		return covered
	})
}

func (s *DB) startFeed(ctx context.Context) error {
	s.feed.listeners = map[change.Topic][]Listener{}
	return s.Read(ctx).Raw("SELECT value FROM counters WHERE name = 'changes'").Scan(&s.feed.seen).Error
}

// tell returns the changes that a listener failed on, and the first failure.
func (f *feed) tell(ctx context.Context, changes []change.Change) (unheard []change.Change, first error) {
	f.mutex.RLock()
	defer f.mutex.RUnlock()
	for _, changed := range changes {
		for _, listener := range f.listeners[changed.Topic] {
			if err := listener(ctx, changed.Subject); err != nil {
				unheard, first = append(unheard, changed), cmp.Or(first, err)
				break
			}
		}
	}
	return unheard, first
}

// Announce tells every process, once the transaction has committed.
func (t *Tx) Announce(topic change.Topic, subject string) {
	t.AnnounceHere(topic, subject)
	t.shared = append(t.shared, change.Change{Topic: topic, Subject: subject})
}

// AnnounceHere tells this process only, for what others remember too briefly to need telling.
func (t *Tx) AnnounceHere(topic change.Topic, subject string) {
	t.changes = append(t.changes, change.Change{Topic: topic, Subject: subject})
}

// shareChanges comes last in a transaction, so that its counter is always the last lock taken.
func (t *Tx) shareChanges() error {
	if len(t.shared) == 0 {
		return nil
	}
	last, err := t.Advance("changes", len(t.shared))
	if err != nil {
		return err
	}
	first, at := last-int64(len(t.shared))+1, int64(NowMillis())
	return t.InsertRows(Into("changes", len(t.shared)).
		Number("id", func(i int) int64 { return first + int64(i) }).
		Text("topic", func(i int) string { return string(t.shared[i].Topic) }).
		Text("subject", func(i int) string { return t.shared[i].Subject }).
		Number("at", func(int) int64 { return at }))
}
