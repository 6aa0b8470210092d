-- +goose Up

-- report is the import's JSON. The process that runs it saves it every second, so any replica can answer.
CREATE TABLE imports (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace_id INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    updated_at   INTEGER NOT NULL,
    report       TEXT NOT NULL
);
CREATE INDEX imports_by_workspace ON imports (workspace_id, id);
