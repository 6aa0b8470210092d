-- +goose Up

-- A JSON object of what differs from the defaults.
ALTER TABLE workspaces ADD COLUMN settings TEXT NOT NULL DEFAULT '{}';
