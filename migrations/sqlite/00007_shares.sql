-- +goose Up

-- A subject's fields are 0 or empty where they do not narrow it.
CREATE TABLE shares (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace_id INTEGER NOT NULL REFERENCES workspaces,
    link_id      INTEGER NOT NULL,
    tag          VARCHAR(60) NOT NULL,
    campaign     VARCHAR(200) NOT NULL,
    token        VARCHAR(32) NOT NULL UNIQUE,
    created_at   INTEGER NOT NULL,
    UNIQUE (workspace_id, link_id, tag, campaign)
);
