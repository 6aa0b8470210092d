-- +goose Up

DROP TABLE visit_blocks;
DROP TABLE rollups;

-- The roll-ups count every visit that has expired. The server adds the others in the background.
INSERT INTO rollup_totals (workspace_id, link_id, start, clicks, visitors, scans, bots, opens, installs)
SELECT workspace_id, 0, at,
    SUM(CASE WHEN kind = 'web' AND NOT bot THEN visits ELSE 0 END),
    SUM(new_in_workspace),
    SUM(CASE WHEN qr THEN visits ELSE 0 END),
    SUM(CASE WHEN bot THEN visits ELSE 0 END),
    SUM(CASE WHEN kind = 'open' THEN visits ELSE 0 END),
    SUM(CASE WHEN kind = 'install' THEN visits ELSE 0 END)
FROM expired_visits WHERE NOT repeated GROUP BY workspace_id, at;

INSERT INTO rollup_clicks (workspace_id, link_id, dimension, hours, start, value_id, value, clicks)
WITH clicks AS NOT MATERIALIZED (SELECT * FROM expired_visits WHERE kind = 'web' AND NOT bot AND visits > 0),
    by_dimension (workspace_id, at, dimension, value_id, value, visits) AS (
        SELECT workspace_id, at, 'link', link_id, '', visits FROM clicks WHERE NOT repeated
        UNION ALL SELECT workspace_id, at, 'destination', destination_id, '', visits FROM clicks
        UNION ALL SELECT workspace_id, at, 'referrer', 0, referrer_host, visits FROM clicks
        UNION ALL SELECT workspace_id, at, 'inApp', 0, in_app, visits FROM clicks
        UNION ALL SELECT workspace_id, at, 'country', 0, country, visits FROM clicks
        UNION ALL SELECT workspace_id, at, 'language', 0, language, visits FROM clicks
        UNION ALL SELECT workspace_id, at, 'platform', 0, platform, visits FROM clicks
        UNION ALL SELECT workspace_id, at, 'os', 0, os, visits FROM clicks
        UNION ALL SELECT workspace_id, at, 'browser', 0, browser, visits FROM clicks
        UNION ALL SELECT workspace_id, at, 'variant', 0, variant, visits FROM clicks)
SELECT workspace_id, 0, dimension, CASE WHEN dimension IN ('link', 'destination') THEN 24 ELSE 1 END,
    at - at % CASE WHEN dimension IN ('link', 'destination') THEN 86400000 ELSE 3600000 END, value_id, value, SUM(visits)
FROM by_dimension WHERE value_id IS NOT NULL AND value IS NOT NULL GROUP BY 1, 3, 4, 5, 6, 7;

INSERT INTO rollup_clicks (workspace_id, link_id, dimension, hours, start, value_id, value, clicks)
SELECT workspace_id, 0, dimension, 24, start - start % 86400000, value_id, value, SUM(clicks)
FROM rollup_clicks WHERE hours = 1 GROUP BY 1, 3, 5, 6, 7;

INSERT INTO rollup_clicks (workspace_id, link_id, dimension, hours, start, value_id, value, clicks)
SELECT workspace_id, 0, dimension, 168, start - start % 604800000, value_id, value, SUM(clicks)
FROM rollup_clicks WHERE hours = 24 GROUP BY 1, 3, 5, 6, 7;

-- Short texts now stand in the visits themselves. Of those that never expire, only destinations are left.
DELETE FROM texts WHERE last_used = 2147483647 AND value NOT LIKE '%:%';
