package limit

import "time"

// Refund gives back a use that Take spent on something which then did not happen.
func (l *Limiter[Key]) Refund(key Key) {
	if l == nil {
		return
	}
	if bucket, ok := l.buckets.GetIfPresent(key); ok {
		bucket.AllowN(time.Now(), -1)
	}
}
