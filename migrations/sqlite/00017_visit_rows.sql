-- +goose Up

-- Earlier releases would store visits where this one no longer looks.
UPDATE compatibility SET needs = 17;

-- One row for each visit. Ids follow the order of commits. A click is a visit of the kind 'web' that is no bot.
CREATE TABLE visits (
    id               INTEGER PRIMARY KEY,
    workspace_id     INTEGER NOT NULL,
    link_id          INTEGER NOT NULL,
    at               INTEGER NOT NULL,
    -- A hash that is the same for one person within a day. NULL where an earlier release stored the visit.
    visitor          INTEGER,
    -- These three are rows of texts, or 0.
    destination_id   INTEGER NOT NULL,
    referrer_id      INTEGER NOT NULL,
    user_agent_id    INTEGER NOT NULL,
    -- 1 for a visitor's first click of the day on this link, and in this workspace. Their sums are the visitors.
    new_on_link      SMALLINT NOT NULL,
    new_in_workspace SMALLINT NOT NULL,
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
    referrer_host    TEXT NOT NULL DEFAULT '',
    utm_source       TEXT NOT NULL DEFAULT '',
    utm_medium       TEXT NOT NULL DEFAULT '',
    utm_campaign     TEXT NOT NULL DEFAULT '',
    utm_term         TEXT NOT NULL DEFAULT '',
    utm_content      TEXT NOT NULL DEFAULT ''
);
-- Both end in id. visit_quarters turns a range of time into one of ids.
CREATE INDEX visits_by_workspace ON visits (workspace_id);
CREATE INDEX visits_by_link ON visits (link_id);

-- What is kept of visits past their retention: how many alike there were in the quarter of an hour that starts at at.
-- An earlier release kept each dimension's counts apart. Its rows have NULL for what is not known of them, and
-- those marked repeated give one dimension's value for clicks that another row counts already.
CREATE TABLE expired_visits (
    id               INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace_id     INTEGER NOT NULL,
    link_id          INTEGER NOT NULL,
    at               INTEGER NOT NULL,
    visits           INTEGER NOT NULL,
    new_on_link      INTEGER NOT NULL,
    new_in_workspace INTEGER NOT NULL,
    destination_id   INTEGER,
    repeated         BOOLEAN NOT NULL DEFAULT FALSE,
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
    referrer_host    TEXT,
    utm_source       TEXT,
    utm_medium       TEXT,
    utm_campaign     TEXT,
    utm_term         TEXT,
    utm_content      TEXT
);
CREATE INDEX expired_visits_by_workspace ON expired_visits (workspace_id, at);
CREATE INDEX expired_visits_by_link ON expired_visits (link_id, at);

-- Roll-ups only make reports faster. They count the visits up to the id in this counter, expired ones too,
-- for each workspace (link_id is 0) and for each link in rolled_up_links.
INSERT INTO counters (name, value) VALUES ('rollups', 0);

CREATE TABLE rolled_up_links (
    link_id INTEGER PRIMARY KEY
);

-- A row for each quarter of an hour.
CREATE TABLE rollup_totals (
    workspace_id INTEGER NOT NULL,
    link_id      INTEGER NOT NULL,
    start        INTEGER NOT NULL,
    clicks       INTEGER NOT NULL,
    visitors     INTEGER NOT NULL,
    scans        INTEGER NOT NULL,
    bots         INTEGER NOT NULL,
    opens        INTEGER NOT NULL,
    installs     INTEGER NOT NULL,
    PRIMARY KEY (workspace_id, link_id, start)
) WITHOUT ROWID;

-- A row for each value of a dimension in a period of so many hours. A link or a destination is in value_id.
CREATE TABLE rollup_clicks (
    workspace_id INTEGER NOT NULL,
    link_id      INTEGER NOT NULL,
    dimension    TEXT NOT NULL,
    hours        INTEGER NOT NULL,
    start        INTEGER NOT NULL,
    value_id     INTEGER NOT NULL,
    value        TEXT NOT NULL,
    clicks       INTEGER NOT NULL,
    PRIMARY KEY (workspace_id, link_id, dimension, hours, start, value_id, value)
) WITHOUT ROWID;

-- The next migration empties these, and is faster without them.
DROP INDEX rollups_by_subject;
DROP TABLE link_blocks;
DROP TABLE link_tallies;
