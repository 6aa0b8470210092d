package key

import "time"

const (
	// Workers is how many processes can generate Snowflake keys at once: 5 bits of data centre and 5 of worker.
	Workers = 1 << workerBits

	workerBits   = 10
	sequenceBits = 12
	// snowflakeEpoch is 2026-01-01 UTC in milliseconds; 41 bits last until 2095.
	snowflakeEpoch = 1767225600000
)

// Snowflake generates keys from the time, a worker id and a sequence. It is not safe for concurrent use.
type Snowflake struct {
	// tick is the last millisecond and sequence handed out, as one number. Incrementing it keeps keys
	// unique when the clock goes back, or when a millisecond runs out of sequence numbers.
	tick int64
}

// Next returns a key that this Snowflake has not returned before, whatever the clock says.
func (s *Snowflake) Next(now time.Time, worker int) Key {
	s.tick = max(s.tick+1, (now.UnixMilli()-snowflakeEpoch)<<sequenceBits)
	millis, sequence := s.tick>>sequenceBits, s.tick&(1<<sequenceBits-1)
	return Key{Text: base62.encode(millis<<(workerBits+sequenceBits) | int64(worker)<<sequenceBits | sequence)}
}
