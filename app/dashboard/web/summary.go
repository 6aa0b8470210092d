package web

import (
	"slices"
	"time"

	"signpost/domain/link"
)

// linkState returns what keeps a link from working, or "".
func (d *Dashboard) linkState(l link.Link) string {
	now := time.Now()
	switch {
	case l.Disabled:
		return "Disabled"
	case d.IsBlocked(&l):
		return "Host blocked"
	case l.Paused:
		return "Paused"
	case l.StartsAt.After(now):
		return "Scheduled"
	case !l.ExpiresAt.IsZero() && !l.ExpiresAt.After(now):
		return "Expired"
	case l.MaxClicks > 0 && l.Admitted >= l.MaxClicks:
		return "Cap reached"
	}
	return ""
}

// IsBlocked reports whether any of a link's destinations is on the blocklist.
func (d *Dashboard) IsBlocked(l *link.Link) bool {
	return slices.ContainsFunc(slices.Collect(l.Destinations()), d.Abuse.Blocklist.Blocks)
}

// target is where some of a link's visitors go. Share is 0 if all do.
type target struct {
	URL   string
	Share Percent
}

// leadsTo returns where visitors go if no rule or device decides: to the variants of a split, or else the link's URL.
func leadsTo(l link.Link) (targets []target) {
	var weights int64
	for _, variant := range l.Split {
		weights += int64(variant.Weight)
	}
	if weights == 0 {
		return []target{{URL: l.URL}}
	}
	for _, variant := range l.Split {
		if variant.Weight > 0 {
			targets = append(targets, target{URL: variant.URL, Share: PercentOf(int64(variant.Weight), weights)})
		}
	}
	return targets
}
