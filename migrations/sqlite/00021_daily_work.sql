-- +goose Up

-- A deleted link with a trashed_at is in the trash, and still has its spec, history and stars.
ALTER TABLE links ADD COLUMN trashed_at INTEGER NOT NULL DEFAULT 0;
CREATE INDEX links_in_trash ON links (workspace_id, archived, id) WHERE trashed_at > 0;

-- What the checks of a link's destinations have found. checked_at is 0 until the first.
-- broken_at is when the link broke, and 0 again once it has recovered. mailed_at is when a digest last named it.
CREATE TABLE link_health (
    link_id      INTEGER PRIMARY KEY,
    workspace_id INTEGER NOT NULL,
    due_at       INTEGER NOT NULL,
    state        VARCHAR(8) NOT NULL DEFAULT 'unknown',
    url          TEXT NOT NULL DEFAULT '',
    reason       TEXT NOT NULL DEFAULT '',
    failures     INTEGER NOT NULL DEFAULT 0,
    checked_at   INTEGER NOT NULL DEFAULT 0,
    broken_at    INTEGER NOT NULL DEFAULT 0,
    mailed_at    INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX link_health_by_due ON link_health (due_at);
CREATE INDEX link_health_broken ON link_health (workspace_id, link_id) WHERE state = 'broken';
CREATE INDEX link_health_mailed ON link_health (workspace_id, mailed_at) WHERE mailed_at > 0;

-- The last link that has been given a row of link_health, and until when one replica has the checks to itself.
INSERT INTO counters (name, value) VALUES ('health_last_link', 0), ('health_lease', 0);

CREATE TABLE qr_styles (
    workspace_id INTEGER PRIMARY KEY REFERENCES workspaces ON DELETE CASCADE,
    size         INTEGER NOT NULL,
    margin       INTEGER NOT NULL,
    color        VARCHAR(7) NOT NULL,
    background   VARCHAR(7) NOT NULL,
    logo_id      INTEGER NOT NULL
);

-- The cells of an imported file, which may be personal data. They are deleted at expires_at, and left out of backups.
-- header is a JSON list of the columns' names, and samples one of each reported column's first cells.
CREATE TABLE import_sheets (
    import_id  INTEGER PRIMARY KEY REFERENCES imports ON DELETE CASCADE,
    expires_at INTEGER NOT NULL,
    header     TEXT NOT NULL,
    samples    TEXT NOT NULL
);

-- position counts the file's rows from 1, and cells is a JSON list.
CREATE TABLE import_rows (
    import_id INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE,
    position  INTEGER NOT NULL,
    cells     TEXT NOT NULL,
    short_url TEXT NOT NULL,
    problem   TEXT NOT NULL,
    PRIMARY KEY (import_id, position)
);
