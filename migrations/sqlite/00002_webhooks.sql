-- +goose Up

CREATE TABLE endpoints (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace_id INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    url          TEXT NOT NULL,
    secret       VARCHAR(100) NOT NULL
);
