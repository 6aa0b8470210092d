-- +goose Up

ALTER TABLE users ADD COLUMN time_zone VARCHAR(64) NOT NULL DEFAULT '';

-- A deleted workspace keeps its row, without a name, so that a late write can be told from a live one.
-- purge_at is when its other rows are next looked for, and 0 once none are left.
ALTER TABLE workspaces ADD COLUMN deleted BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE workspaces ADD COLUMN purge_at INTEGER NOT NULL DEFAULT 0;
CREATE INDEX workspaces_to_purge ON workspaces (purge_at) WHERE purge_at > 0;

-- An invitation ends with the membership of whoever sent it.
CREATE TABLE invitations (
    id           VARCHAR(32) PRIMARY KEY,
    workspace_id INTEGER NOT NULL,
    inviter_id   INTEGER NOT NULL,
    email        VARCHAR(254) NOT NULL,
    role         VARCHAR(16) NOT NULL,
    created_at   INTEGER NOT NULL,
    expires_at   INTEGER NOT NULL,
    UNIQUE (workspace_id, email),
    FOREIGN KEY (workspace_id, inviter_id) REFERENCES members ON DELETE CASCADE
);
