package migrations

import (
	"context"
	"database/sql"
	"encoding/json"

	"signpost/domain/link"
)

// fillCampaigns puts links into the campaign that their URL names. The first release knew only that of utm.campaign.
// It comes after the visits are unpacked, which keep the campaign that they were reported under.
func fillCampaigns(ctx context.Context, tx *sql.Tx) error {
	for after, more := int64(0), true; more; {
		campaigns, last, err := campaignsAfter(ctx, tx, after)
		if err != nil {
			return err
		}
		for id, campaign := range campaigns {
			if _, err := tx.ExecContext(ctx, "UPDATE links SET campaign = $1 WHERE id = $2", campaign, id); err != nil {
				return err
			}
		}
		after, more = last, len(campaigns) > 0
	}
	return nil
}

func campaignsAfter(ctx context.Context, tx *sql.Tx, after int64) (campaigns map[int64]string, last int64, err error) {
	rows, err := tx.QueryContext(ctx,
		"SELECT id, spec FROM links WHERE id > $1 AND campaign = '' AND spec LIKE '%utm_campaign=%' ORDER BY id LIMIT 1000", after)
	if err != nil {
		return nil, 0, err
	}
	defer rows.Close()
	campaigns = map[int64]string{}
	for rows.Next() {
		var encoded []byte
		var spec link.Spec
		if err := rows.Scan(&last, &encoded); err != nil {
			return nil, 0, err
		}
		if err := json.Unmarshal(encoded, &spec); err != nil {
			return nil, 0, err
		}
		campaigns[last] = spec.Campaign()
	}
	return campaigns, last, rows.Err()
}
