-- +goose Up

-- Whoever changes the queue holds this counter's row, so that endpoints.due_at never misses a parcel.
INSERT INTO counters (name, value) VALUES ('parcels', 0), ('link_events', 0);

-- subscribed repeats, for queries, that events is not empty. due_at is NULL while nothing is queued.
-- logged counts the attempts ever written to the log.
CREATE TABLE endpoints (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace_id  INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    url_hash      BLOB NOT NULL,
    url           TEXT NOT NULL,
    secret        VARCHAR(100) NOT NULL,
    created_at    INTEGER NOT NULL,
    former_secret VARCHAR(100) NOT NULL DEFAULT '',
    former_until  INTEGER NOT NULL DEFAULT 0,
    subscribed    BOOLEAN NOT NULL DEFAULT FALSE,
    events        TEXT NOT NULL DEFAULT '[]',
    link_ids      TEXT NOT NULL DEFAULT '[]',
    bots          BOOLEAN NOT NULL DEFAULT TRUE,
    headers       TEXT NOT NULL DEFAULT '{}',
    batch_size    INTEGER NOT NULL DEFAULT 1,
    state         VARCHAR(16) NOT NULL DEFAULT 'active',
    succeeded_at  INTEGER NOT NULL DEFAULT 0,
    failing_since INTEGER NOT NULL DEFAULT 0,
    failures      INTEGER NOT NULL DEFAULT 0,
    resting_until INTEGER NOT NULL DEFAULT 0,
    due_at        INTEGER,
    leased_by     VARCHAR(64) NOT NULL DEFAULT '',
    leased_until  INTEGER NOT NULL DEFAULT 0,
    logged        INTEGER NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX endpoints_by_url ON endpoints (url_hash);
CREATE INDEX endpoints_by_workspace ON endpoints (workspace_id, id);
CREATE INDEX endpoints_subscribed ON endpoints (workspace_id) WHERE subscribed;
CREATE INDEX endpoints_waiting ON endpoints (resting_until, due_at) WHERE due_at IS NOT NULL AND state = 'active';
CREATE INDEX links_by_endpoint ON links (endpoint_id) WHERE endpoint_id <> 0;

-- The events that an endpoint has yet to get, up to 1,000 in a row. events holds their ids, packed.
CREATE TABLE parcels (
    id           INTEGER PRIMARY KEY,
    endpoint_id  INTEGER NOT NULL REFERENCES endpoints ON DELETE CASCADE,
    created_at   INTEGER NOT NULL,
    due_at       INTEGER NOT NULL,
    sealed       BOOLEAN NOT NULL,
    half         BOOLEAN NOT NULL,
    suspect      BOOLEAN NOT NULL,
    attempts     INTEGER NOT NULL,
    oldest_visit INTEGER NOT NULL,
    size         INTEGER NOT NULL,
    events       BLOB NOT NULL
);
CREATE INDEX parcels_by_endpoint ON parcels (endpoint_id, sealed, due_at, id, size);
CREATE INDEX parcels_by_visit ON parcels (oldest_visit);

-- link is the link's JSON at the time.
CREATE TABLE link_events (
    id           INTEGER PRIMARY KEY,
    workspace_id INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    link_id      INTEGER NOT NULL,
    at           INTEGER NOT NULL,
    type         VARCHAR(32) NOT NULL,
    link         TEXT NOT NULL
);
CREATE INDEX link_events_by_time ON link_events (at);

-- The log of requests. id counts within an endpoint.
CREATE TABLE attempts (
    endpoint_id INTEGER NOT NULL REFERENCES endpoints ON DELETE CASCADE,
    id          INTEGER NOT NULL,
    at          INTEGER NOT NULL,
    ok          BOOLEAN NOT NULL,
    try         INTEGER NOT NULL,
    status      INTEGER NOT NULL,
    duration_ms INTEGER NOT NULL,
    next_try_at INTEGER NOT NULL,
    webhook_id  VARCHAR(64) NOT NULL,
    error       TEXT NOT NULL,
    response    TEXT NOT NULL,
    events      BLOB,
    PRIMARY KEY (endpoint_id, id)
);
