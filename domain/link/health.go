package link

import "time"

// HealthState says whether a link's destinations work.
type HealthState string

// The states. Their values are stored.
const (
	Healthy       HealthState = "ok"
	Broken        HealthState = "broken"
	HealthUnknown HealthState = "unknown"
)

// Health is what the last check of a link's destinations found.
type Health struct {
	State     HealthState `json:"state" enum:"ok,broken,unknown" doc:"broken takes three failed checks in a row."`
	URL       string      `json:"url,omitempty" doc:"The destination that failed, or that gave no clear answer."`
	Reason    string      `json:"reason,omitempty" example:"answers 404 Not Found"`
	CheckedAt time.Time   `json:"checkedAt"`
}
