-- +goose Up

-- The forms that were sent lately, so that one that is sent again gets its first answer.
-- answer is NULL while the form is being handled, and encrypted with a key that only its sender has.
CREATE TABLE submissions (
    id         VARCHAR(64) PRIMARY KEY,
    answer     BLOB,
    expires_at INTEGER NOT NULL
);
CREATE INDEX submissions_by_expiry ON submissions (expires_at);

-- creator_id is 0 where it is not known. The other columns are what the report shows when it is opened.
ALTER TABLE shares ADD COLUMN creator_id INTEGER NOT NULL DEFAULT 0;
ALTER TABLE shares ADD COLUMN time_zone VARCHAR(64) NOT NULL DEFAULT 'UTC';
ALTER TABLE shares ADD COLUMN period_range VARCHAR(8) NOT NULL DEFAULT '';
ALTER TABLE shares ADD COLUMN period_from VARCHAR(40) NOT NULL DEFAULT '';
ALTER TABLE shares ADD COLUMN period_to VARCHAR(40) NOT NULL DEFAULT '';

-- creator_id is the member who chose the URL, or 0 where that is not known.
ALTER TABLE endpoints ADD COLUMN creator_id INTEGER NOT NULL DEFAULT 0;
UPDATE endpoints SET creator_id = COALESCE((
    SELECT creator_id FROM links WHERE endpoint_id <> 0 AND endpoint_id = endpoints.id ORDER BY id LIMIT 1
), 0) WHERE NOT subscribed;

-- When the endpoint was last resumed, from which its days of failure are counted anew.
ALTER TABLE endpoints ADD COLUMN resumed_at INTEGER NOT NULL DEFAULT 0;

-- The gap is the time whose events the endpoint has missed; gap_from is 0 if there is none.
-- expiry_warned is set once the owners have been told that its backlog is about to be dropped.
ALTER TABLE endpoints ADD COLUMN gap_from INTEGER NOT NULL DEFAULT 0;
ALTER TABLE endpoints ADD COLUMN gap_to INTEGER NOT NULL DEFAULT 0;
ALTER TABLE endpoints ADD COLUMN expiry_warned BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE endpoints SET gap_from = failing_since, gap_to = failing_since WHERE state = 'disabled';

-- Every destination that the link had when it was reported, as a JSON list.
ALTER TABLE abuse_reports ADD COLUMN destinations TEXT NOT NULL DEFAULT '[]';

-- The token that made this one, or '' for one that a person made.
ALTER TABLE credentials ADD COLUMN parent_id VARCHAR(32) NOT NULL DEFAULT '';
