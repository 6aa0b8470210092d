package webhook

import (
	"maps"
	"slices"

	"signpost/domain/account"
)

// Each standing has senders of its own, and no workspace gets them all. A receiver that hangs
// is Failing after one turn, and from then on it can keep none that works waiting.
const (
	sendersPerStanding = 512
	sendersPerLane     = 256
)

// Lane is the endpoints of one workspace that have one standing.
type Lane struct {
	WorkspaceID account.WorkspaceID
	Standing    Standing
}

// Candidate is an endpoint with work due.
type Candidate struct {
	ID EndpointID
	Lane
}

// Crowded says where no sender is free.
type Crowded struct {
	Standings []Standing
	Lanes     []Lane
}

// lanes knows the endpoints that have a turn in this process.
type lanes struct {
	running    map[EndpointID]Lane
	byLane     map[Lane]int
	byStanding [Standings]int
}

func newLanes() lanes {
	return lanes{running: map[EndpointID]Lane{}, byLane: map[Lane]int{}}
}

func (l *lanes) enter(c Candidate) bool {
	if _, running := l.running[c.ID]; running || l.byLane[c.Lane] >= sendersPerLane || l.byStanding[c.Standing] >= sendersPerStanding {
		return false
	}
	l.running[c.ID] = c.Lane
	l.byLane[c.Lane]++
	l.byStanding[c.Standing]++
	return true
}

func (l *lanes) leave(id EndpointID) {
	lane := l.running[id]
	delete(l.running, id)
	l.byStanding[lane.Standing]--
	if l.byLane[lane]--; l.byLane[lane] == 0 {
		delete(l.byLane, lane)
	}
}

func (l *lanes) endpoints() []EndpointID {
	return slices.Collect(maps.Keys(l.running))
}

func (l *lanes) crowded() (crowded Crowded) {
	for standing, senders := range l.byStanding {
		if senders >= sendersPerStanding {
			crowded.Standings = append(crowded.Standings, Standing(standing))
		}
	}
	for lane, senders := range l.byLane {
		if senders >= sendersPerLane {
			crowded.Lanes = append(crowded.Lanes, lane)
		}
	}
	return crowded
}
