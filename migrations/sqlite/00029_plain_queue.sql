-- +goose Up

-- Earlier releases would look for the queue under its old name.
UPDATE compatibility SET needs = 29;

ALTER TABLE tickets RENAME COLUMN errand TO pending_link;
ALTER TABLE endpoints RENAME COLUMN resting_until TO next_request_at;
UPDATE counters SET name = 'queued_batches' WHERE name = 'parcels';

-- The events that an endpoint has yet to get, up to 1,000 in a row. event_ids lists them, as in 'visit_7-9 link_2'.
-- The next migration fills it from events, here and in attempts.
CREATE TABLE queued_batches (
    id           INTEGER PRIMARY KEY,
    endpoint_id  INTEGER NOT NULL REFERENCES endpoints ON DELETE CASCADE,
    created_at   INTEGER NOT NULL,
    due_at       INTEGER NOT NULL,
    fixed        BOOLEAN NOT NULL,
    bisected     BOOLEAN NOT NULL,
    failed_alone BOOLEAN NOT NULL,
    attempts     INTEGER NOT NULL,
    oldest_visit INTEGER NOT NULL,
    size         INTEGER NOT NULL,
    event_ids    TEXT NOT NULL,
    events       BLOB
);
INSERT INTO queued_batches
SELECT id, endpoint_id, created_at, due_at, sealed, half, suspect, attempts, oldest_visit, size, '', events FROM parcels;
DROP TABLE parcels;

ALTER TABLE attempts ADD COLUMN event_ids TEXT NOT NULL DEFAULT '';
