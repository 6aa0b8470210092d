-- +goose Up

DROP TABLE visit_blocks;
DROP TABLE rollups;

INSERT INTO visit_days (workspace_id, day, first_at, last_at, first_id, last_id, visits)
SELECT workspace_id, day, MIN(first_at) / 900000 * 900000, MAX(last_at) / 900000 * 900000, MIN(first_id), MAX(last_id), SUM(visits)
FROM (
    SELECT workspace_id, day, MIN(at) AS first_at, MAX(at) AS last_at, MIN(id) AS first_id, MAX(id) AS last_id, COUNT(*) AS visits
    FROM visits GROUP BY workspace_id, day
    UNION ALL
    SELECT workspace_id, day, MIN(at), MAX(at), 0, 0, COUNT(*) FROM expired_visits GROUP BY workspace_id, day
) AS days GROUP BY workspace_id, day;

-- Short texts now stand in the visits themselves. Of those that never expire, only destinations are left.
DELETE FROM texts WHERE last_used = 2147483647 AND value NOT LIKE '%:%';
