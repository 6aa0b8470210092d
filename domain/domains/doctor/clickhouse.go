package doctor

import (
	"context"
	"fmt"
)

// farBehind is more visits than a report waits for.
const farBehind = 100_000

func (s *Service) clickHouse(ctx context.Context) []Finding {
	if s.ClickHouse == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	finding := Finding{Subject: "ClickHouse", Level: OK, Message: "It answers, and is up to date."}
	switch behind, err := s.ClickHouse(ctx); {
	case err != nil:
		finding.Level, finding.Message = Problem, err.Error()
		finding.Remedy = "Check SIGNPOST_CLICKHOUSE_URL, which names the HTTP port, and that its user has every right on that database."
	case behind > farBehind:
		finding.Level, finding.Message = Warning, fmt.Sprintf("It lacks at least %d visits, so reports are not available.", behind)
		finding.Remedy = "Wait while a server ships them. If that fails, its log says why."
	}
	return []Finding{finding}
}
