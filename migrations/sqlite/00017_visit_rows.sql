-- +goose Up

-- Earlier releases would store visits where this one no longer looks.
UPDATE compatibility SET needs = 17;

-- One row for each visit. Ids follow the order of commits. A click is a visit of the kind 'web' that is no bot.
CREATE TABLE visits (
    id               INTEGER PRIMARY KEY,
    workspace_id     INTEGER NOT NULL,
    link_id          INTEGER NOT NULL,
    at               INTEGER NOT NULL,
    -- A hash that is the same for one person's clicks within a day. NULL for other visits.
    visitor          INTEGER,
    -- These three are rows of texts, or 0.
    destination_id   INTEGER NOT NULL,
    referrer_id      INTEGER NOT NULL,
    user_agent_id    INTEGER NOT NULL,
    -- The date in the workspace's time zone, in days since 1970.
    day              INTEGER NOT NULL,
    -- The first release kept no hashes. Its clicks have 1 here if they were a visitor's first on the link, or in the workspace.
    new_on_link      SMALLINT NOT NULL DEFAULT 0,
    new_in_workspace SMALLINT NOT NULL DEFAULT 0,
    bot              BOOLEAN NOT NULL,
    qr               BOOLEAN NOT NULL,
    kind             TEXT NOT NULL,
    platform         TEXT NOT NULL DEFAULT '',
    os               TEXT NOT NULL DEFAULT '',
    browser          TEXT NOT NULL DEFAULT '',
    in_app           TEXT NOT NULL DEFAULT '',
    country          TEXT NOT NULL DEFAULT '',
    language         TEXT NOT NULL DEFAULT '',
    variant          TEXT NOT NULL DEFAULT '',
    referrer_site    TEXT NOT NULL DEFAULT '',
    region           TEXT NOT NULL DEFAULT '',
    city             TEXT NOT NULL DEFAULT '',
    utm_source       TEXT NOT NULL DEFAULT '',
    utm_medium       TEXT NOT NULL DEFAULT '',
    utm_campaign     TEXT NOT NULL DEFAULT '',
    utm_term         TEXT NOT NULL DEFAULT '',
    utm_content      TEXT NOT NULL DEFAULT '',
    shared_by        TEXT NOT NULL DEFAULT '',
    params           TEXT NOT NULL DEFAULT '',
    click_id         TEXT NOT NULL DEFAULT '',
    -- Why the click looks like a mail scanner's.
    suspect          TEXT NOT NULL DEFAULT ''
);
-- Both are in the order of ids. visit_days and visit_quarters turn a range of time into one of ids.
-- With visitor in it, the first finds a visitor's earlier clicks without reading the rows.
CREATE INDEX visits_by_workspace ON visits (workspace_id, id, visitor);
CREATE INDEX visits_by_link ON visits (link_id);

-- What reports need of a visit past its retention. at is the start of its quarter of an hour.
-- The first release kept only counts, for each dimension apart. Its rows have 0 for visit_id, and NULL for what differed
-- among their visits. A row with a column's name in only_for then gives that column's value for some of them.
CREATE TABLE expired_visits (
    id               INTEGER PRIMARY KEY AUTOINCREMENT,
    visit_id         INTEGER NOT NULL DEFAULT 0,
    workspace_id     INTEGER NOT NULL,
    link_id          INTEGER NOT NULL,
    at               INTEGER NOT NULL,
    visitor          INTEGER,
    destination_id   INTEGER,
    visits           INTEGER NOT NULL DEFAULT 1,
    new_on_link      INTEGER NOT NULL,
    new_in_workspace INTEGER NOT NULL,
    day              INTEGER NOT NULL,
    bot              BOOLEAN NOT NULL,
    qr               BOOLEAN NOT NULL,
    kind             TEXT NOT NULL,
    platform         TEXT,
    os               TEXT,
    browser          TEXT,
    in_app           TEXT,
    country          TEXT,
    language         TEXT,
    variant          TEXT,
    referrer_site    TEXT,
    region           TEXT NOT NULL DEFAULT '',
    city             TEXT NOT NULL DEFAULT '',
    utm_source       TEXT NOT NULL DEFAULT '',
    utm_medium       TEXT NOT NULL DEFAULT '',
    utm_campaign     TEXT NOT NULL DEFAULT '',
    utm_term         TEXT NOT NULL DEFAULT '',
    utm_content      TEXT NOT NULL DEFAULT '',
    shared_by        TEXT NOT NULL DEFAULT '',
    params           TEXT NOT NULL DEFAULT '',
    suspect          TEXT NOT NULL DEFAULT '',
    only_for         TEXT NOT NULL DEFAULT ''
);
CREATE INDEX expired_visits_by_workspace ON expired_visits (workspace_id, at);
CREATE INDEX expired_visits_by_link ON expired_visits (link_id, at);
CREATE INDEX expired_counts ON expired_visits (workspace_id, at) WHERE visit_id = 0;

-- Where each day's visits lie, stored or expired. first_at and last_at are the starts of quarters of an hour.
CREATE TABLE visit_days (
    workspace_id     INTEGER NOT NULL,
    day              INTEGER NOT NULL,
    first_at         INTEGER NOT NULL,
    last_at          INTEGER NOT NULL,
    first_id         INTEGER NOT NULL,
    last_id          INTEGER NOT NULL,
    visits           INTEGER NOT NULL,
    rolled_up        BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (workspace_id, day)
) WITHOUT ROWID;
CREATE INDEX visit_days_to_roll_up ON visit_days (workspace_id, day) WHERE NOT rolled_up;

-- Roll-ups only make reports faster. One counts some days of a link, or of a workspace where link_id is 0,
-- up to the visit last_id. It divides them by a dimension, or by time where that is ''.
CREATE TABLE visit_rollups (
    id               INTEGER PRIMARY KEY,
    workspace_id     INTEGER NOT NULL,
    link_id          INTEGER NOT NULL,
    dimension        TEXT NOT NULL,
    first_day        INTEGER NOT NULL,
    days             INTEGER NOT NULL,
    last_id          INTEGER NOT NULL,
    tag_edits        INTEGER NOT NULL,
    UNIQUE (workspace_id, link_id, dimension, first_day, days)
);
CREATE INDEX rollups_by_period ON visit_rollups (workspace_id, first_day, days);
INSERT INTO counters (name, value) VALUES ('rollups', 0), ('expiry', 0);

-- A row for each value. A link, a domain, a destination or a time is in value_id.
CREATE TABLE rollup_lines (
    rollup_id        INTEGER NOT NULL REFERENCES visit_rollups ON DELETE CASCADE,
    line             INTEGER NOT NULL,
    value_id         INTEGER NOT NULL,
    clicks           INTEGER NOT NULL,
    visitors         INTEGER NOT NULL,
    scans            INTEGER NOT NULL,
    suspects         INTEGER NOT NULL,
    bots             INTEGER NOT NULL,
    opens            INTEGER NOT NULL,
    installs         INTEGER NOT NULL,
    value            TEXT NOT NULL,
    PRIMARY KEY (rollup_id, value_id, line)
) WITHOUT ROWID;

-- A day by quarter of an hour, and by the quarter of the same visitors' last click in the hour before, or 0.
CREATE TABLE rollup_quarters (
    rollup_id        INTEGER NOT NULL REFERENCES visit_rollups ON DELETE CASCADE,
    start            INTEGER NOT NULL,
    previous         INTEGER NOT NULL,
    clicks           INTEGER NOT NULL,
    visitors         INTEGER NOT NULL,
    scans            INTEGER NOT NULL,
    suspects         INTEGER NOT NULL,
    bots             INTEGER NOT NULL,
    opens            INTEGER NOT NULL,
    installs         INTEGER NOT NULL,
    PRIMARY KEY (rollup_id, start, previous)
) WITHOUT ROWID;

-- How often the tags of a workspace's links have changed. A roll-up by tag holds while it has the same number.
CREATE TABLE tag_edits (
    workspace_id INTEGER PRIMARY KEY,
    edits        INTEGER NOT NULL
);

-- The next migration empties these, and is faster without them.
DROP INDEX rollups_by_subject;
DROP TABLE link_blocks;
DROP TABLE link_tallies;
