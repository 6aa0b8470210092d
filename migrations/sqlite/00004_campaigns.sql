-- +goose Up

CREATE INDEX link_counts_by_clicks ON link_counts (workspace_id, clicks, link_id);

CREATE TABLE link_stars (
    workspace_id INTEGER NOT NULL,
    user_id      INTEGER NOT NULL,
    link_id      INTEGER NOT NULL,
    PRIMARY KEY (workspace_id, user_id, link_id),
    FOREIGN KEY (workspace_id, user_id) REFERENCES members ON DELETE CASCADE
) WITHOUT ROWID;
CREATE INDEX link_stars_by_link ON link_stars (link_id);

-- A link's history. former_password_hash is kept only so that the edit can be undone.
CREATE TABLE link_revisions (
    id                   INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace_id         INTEGER NOT NULL,
    link_id              INTEGER NOT NULL,
    at                   INTEGER NOT NULL,
    editor               VARCHAR(254) NOT NULL,
    token                VARCHAR(100) NOT NULL,
    former_password_hash VARCHAR(100) NOT NULL,
    changes              TEXT NOT NULL
);
CREATE INDEX link_revisions_by_link ON link_revisions (link_id, id);

CREATE TABLE utm_templates (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace_id INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    name         VARCHAR(100) NOT NULL,
    source       VARCHAR(200) NOT NULL,
    medium       VARCHAR(200) NOT NULL,
    campaign     VARCHAR(200) NOT NULL,
    term         VARCHAR(200) NOT NULL,
    content      VARCHAR(200) NOT NULL
);
CREATE INDEX utm_templates_by_workspace ON utm_templates (workspace_id);

-- Uploaded preview images and logos. name is the unguessable part of an image's address.
CREATE TABLE uploads (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace_id INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    name         VARCHAR(40) NOT NULL UNIQUE,
    media_type   VARCHAR(20) NOT NULL,
    width        INTEGER NOT NULL,
    height       INTEGER NOT NULL,
    bytes        INTEGER NOT NULL,
    created_at   INTEGER NOT NULL,
    content      BLOB NOT NULL
);
CREATE INDEX uploads_by_workspace ON uploads (workspace_id, id);

-- The search_ tables follow from links, and hold no text. If all three are empty, a server builds them again.
CREATE TABLE search_slices (
    id   INTEGER PRIMARY KEY,
    bits BLOB NOT NULL
);

-- At most one row: the last link that search_slices knows.
CREATE TABLE search_progress (
    id           INTEGER PRIMARY KEY CHECK (id = 1),
    last_link_id INTEGER NOT NULL
);

-- The links that were edited since they were indexed.
CREATE TABLE search_edits (
    link_id INTEGER PRIMARY KEY
);
