package account

import (
	"context"
	"time"
	_ "time/tzdata" // a minimal container has no zone files

	"signpost/domain/base/fault"
	"signpost/domain/base/plaintext"
)

const maxZoneChars = 64

// SetTimeZone sets the zone in which the actor sees dates, in every workspace. "" takes the choice back.
func (s *Service) SetTimeZone(ctx context.Context, actor Actor, zone string) (Actor, error) {
	if err := actor.MayEditSelf(); err != nil {
		return Actor{}, err
	}
	if err := CleanTimeZone(&zone); err != nil {
		return Actor{}, err
	}
	actor.TimeZone = zone
	return actor, s.store.SetTimeZone(ctx, actor.UserID, zone)
}

// CleanTimeZone trims the field timeZone, and refuses anything but an IANA zone or "".
func CleanTimeZone(zone *string) error {
	if err := plaintext.Line("timeZone", zone, maxZoneChars); err != nil {
		return err
	}
	if _, err := time.LoadLocation(*zone); err != nil || *zone == "Local" {
		return fault.Field("timeZone", "is not a time zone such as Europe/Berlin")
	}
	return nil
}
