-- +goose Up

-- The one row that describes this installation.
CREATE TABLE instance (
    id           INTEGER PRIMARY KEY CHECK (id = 1),
    database_id  VARCHAR(32) NOT NULL,
    token_secret BLOB NOT NULL,
    split_key    BLOB NOT NULL,
    operator_id  INTEGER
);

-- The last id of each table whose ids must follow the order of commits. A writer holds the
-- counter's row until it commits, so replicas take turns.
CREATE TABLE counters (
    name  VARCHAR(32) PRIMARY KEY,
    value INTEGER NOT NULL
);
INSERT INTO counters (name, value) VALUES ('links', 0), ('visits', 0), ('texts', 0), ('changes', 0);

-- What caches must forget. Every process polls it.
CREATE TABLE changes (
    id      INTEGER PRIMARY KEY,
    topic   VARCHAR(16) NOT NULL,
    subject VARCHAR(256) NOT NULL,
    at      INTEGER NOT NULL
);

CREATE TABLE users (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    email      VARCHAR(254) NOT NULL UNIQUE,
    disabled   BOOLEAN NOT NULL DEFAULT FALSE,
    created_at INTEGER NOT NULL
);

CREATE TABLE workspaces (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    name       VARCHAR(254) NOT NULL,
    created_at INTEGER NOT NULL
);

CREATE TABLE members (
    workspace_id INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    user_id      INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    role         VARCHAR(16) NOT NULL,
    created_at   INTEGER NOT NULL,
    PRIMARY KEY (workspace_id, user_id)
);
CREATE INDEX members_by_user ON members (user_id);

-- API tokens and sessions. They end with the membership.
CREATE TABLE credentials (
    id           VARCHAR(32) PRIMARY KEY,
    purpose      VARCHAR(16) NOT NULL,
    workspace_id INTEGER NOT NULL,
    user_id      INTEGER NOT NULL,
    name         VARCHAR(100) NOT NULL,
    scopes       VARCHAR(100) NOT NULL,
    created_at   INTEGER NOT NULL,
    expires_at   INTEGER NOT NULL,
    last_used_at INTEGER NOT NULL,
    FOREIGN KEY (workspace_id, user_id) REFERENCES members ON DELETE CASCADE
);
CREATE INDEX credentials_by_member ON credentials (workspace_id, user_id);

-- URLs that work once.
CREATE TABLE tickets (
    id         VARCHAR(32) PRIMARY KEY,
    purpose    VARCHAR(16) NOT NULL,
    email      VARCHAR(254) NOT NULL,
    errand     BLOB,
    expires_at INTEGER NOT NULL
);

-- Row 1 is the base domain, whose host comes from the settings.
CREATE TABLE domains (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace_id INTEGER REFERENCES workspaces ON DELETE SET NULL,
    host         VARCHAR(253) NOT NULL,
    verified     BOOLEAN NOT NULL,
    is_default   BOOLEAN NOT NULL
);
INSERT INTO domains (host, verified, is_default) VALUES ('', TRUE, FALSE);

-- spec is the link's JSON. archived and campaign repeat parts of it for queries.
-- A deleted link keeps its row, emptied, so that its visits still have a key.
CREATE TABLE links (
    id            INTEGER PRIMARY KEY,
    workspace_id  INTEGER NOT NULL,
    domain_id     INTEGER NOT NULL,
    endpoint_id   INTEGER NOT NULL,
    created_at    INTEGER NOT NULL,
    updated_at    INTEGER NOT NULL,
    deleted       BOOLEAN NOT NULL DEFAULT FALSE,
    disabled      BOOLEAN NOT NULL DEFAULT FALSE,
    archived      BOOLEAN NOT NULL,
    key           VARCHAR(200) NOT NULL,
    campaign      VARCHAR(200) NOT NULL,
    password_hash VARCHAR(100) NOT NULL,
    request_hash  BLOB,
    spec          TEXT NOT NULL,
    fetched_head  TEXT NOT NULL DEFAULT ''
);
CREATE INDEX links_by_workspace ON links (workspace_id, archived, id) WHERE NOT deleted;
CREATE INDEX links_by_campaign ON links (workspace_id, campaign, id) WHERE campaign <> '';
CREATE UNIQUE INDEX links_by_request ON links (request_hash) WHERE request_hash IS NOT NULL;

-- Every key ever handed out. fold follows from key, so a key is unique on its domain.
-- former marks a key that its link was renamed from.
CREATE TABLE link_keys (
    domain_id    INTEGER NOT NULL,
    fold         VARCHAR(200) NOT NULL,
    key          VARCHAR(200) NOT NULL,
    matching     SMALLINT NOT NULL,
    former       BOOLEAN NOT NULL DEFAULT FALSE,
    workspace_id INTEGER NOT NULL,
    link_id      INTEGER NOT NULL,
    PRIMARY KEY (fold, domain_id, key)
) WITHOUT ROWID;
CREATE INDEX link_keys_former ON link_keys (link_id) WHERE former;

CREATE TABLE link_tags (
    workspace_id INTEGER NOT NULL,
    tag          VARCHAR(60) NOT NULL,
    link_id      INTEGER NOT NULL,
    PRIMARY KEY (workspace_id, tag, link_id)
) WITHOUT ROWID;
CREATE INDEX link_tags_by_link ON link_tags (link_id);

-- Apart from links, so that a batch of visits rewrites only narrow rows.
-- spent counts against a cap at once; clicks follows when the journal is drained.
CREATE TABLE link_counts (
    link_id      INTEGER PRIMARY KEY,
    workspace_id INTEGER NOT NULL,
    clicks       INTEGER NOT NULL,
    spent        INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE preview_fetches (
    link_id  INTEGER PRIMARY KEY,
    url      TEXT NOT NULL,
    attempts INTEGER NOT NULL,
    due_at   INTEGER NOT NULL
);
CREATE INDEX preview_fetches_by_due ON preview_fetches (due_at);

CREATE TABLE snowflake_workers (
    id           INTEGER PRIMARY KEY,
    process      VARCHAR(32) NOT NULL,
    leased_until INTEGER NOT NULL
);

CREATE TABLE journals (
    id       VARCHAR(64) PRIMARY KEY,
    position INTEGER NOT NULL
);

-- The texts that visits and roll-ups repeat, each stored once. last_used is a day, counted from 1970.
CREATE TABLE texts (
    id           INTEGER PRIMARY KEY,
    workspace_id INTEGER NOT NULL,
    hash         INTEGER NOT NULL UNIQUE,
    last_used    INTEGER NOT NULL,
    value        TEXT NOT NULL
);
CREATE INDEX texts_by_last_use ON texts (last_used);

-- Raw visits of one workspace that were stored together, packed into one value. size counts them.
CREATE TABLE visit_blocks (
    workspace_id INTEGER NOT NULL,
    last_id      INTEGER NOT NULL,
    newest_at    INTEGER NOT NULL,
    size         INTEGER NOT NULL,
    visits       BLOB NOT NULL,
    PRIMARY KEY (workspace_id, last_id)
) WITHOUT ROWID;

-- The blocks that hold a link's visits of one batch, as their packed last_ids. last_id is the last of those visits.
CREATE TABLE link_blocks (
    workspace_id INTEGER NOT NULL,
    last_id      INTEGER NOT NULL,
    link_id      INTEGER NOT NULL,
    blocks       BLOB NOT NULL,
    PRIMARY KEY (workspace_id, last_id)
) WITHOUT ROWID;
CREATE INDEX link_blocks_by_link ON link_blocks (link_id, workspace_id, last_id);

-- The ids among which each quarter of an hour's visits lie, in place of an index on their times.
CREATE TABLE visit_quarters (
    start    INTEGER PRIMARY KEY,
    first_id INTEGER NOT NULL,
    last_id  INTEGER NOT NULL
);

-- Counts for a quarter of an hour or a UTC day; span and start are in seconds.
-- subject is a link's id, or minus the workspace's id for all of its links.
-- tally holds the clicks for each platform, country and so on.
CREATE TABLE rollups (
    workspace_id INTEGER NOT NULL,
    span         INTEGER NOT NULL,
    start        INTEGER NOT NULL,
    subject      INTEGER NOT NULL,
    clicks       INTEGER NOT NULL,
    visitors     INTEGER NOT NULL,
    scans        INTEGER NOT NULL,
    bots         INTEGER NOT NULL,
    opens        INTEGER NOT NULL,
    installs     INTEGER NOT NULL,
    tally        BLOB NOT NULL,
    PRIMARY KEY (workspace_id, span, start, subject)
) WITHOUT ROWID;
CREATE INDEX rollups_by_subject ON rollups (subject, span, start);

-- A workspace's clicks by link and by destination, gathered from its links' roll-ups once a period has ended.
-- tally is NULL until then, and again after a late visit. It is empty for a period with too many links.
CREATE TABLE link_tallies (
    workspace_id INTEGER NOT NULL,
    span         INTEGER NOT NULL,
    start        INTEGER NOT NULL,
    tally        BLOB,
    PRIMARY KEY (workspace_id, span, start)
);
CREATE INDEX link_tallies_to_gather ON link_tallies ((start + span)) WHERE tally IS NULL;

-- Who has been counted as a visitor of a subject on a day. Kept for a few days only.
CREATE TABLE visitors (
    day  INTEGER NOT NULL,
    mark INTEGER NOT NULL,
    PRIMARY KEY (day, mark)
) WITHOUT ROWID;

CREATE TABLE salts (
    day  INTEGER PRIMARY KEY,
    salt BLOB NOT NULL
);
