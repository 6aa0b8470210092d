-- +goose Up

-- A share's subject gains filters, as a query. expires_at is 0 for never.
-- SQLite changes a unique constraint only with a new table.
ALTER TABLE shares RENAME TO old_shares;
CREATE TABLE shares (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace_id    INTEGER NOT NULL REFERENCES workspaces,
    link_id         INTEGER NOT NULL,
    tag             VARCHAR(60) NOT NULL,
    campaign        VARCHAR(200) NOT NULL,
    token           VARCHAR(32) NOT NULL UNIQUE,
    created_at      INTEGER NOT NULL,
    creator_id      INTEGER NOT NULL DEFAULT 0,
    time_zone       VARCHAR(64) NOT NULL DEFAULT 'UTC',
    period_range    VARCHAR(8) NOT NULL DEFAULT '',
    period_from     VARCHAR(40) NOT NULL DEFAULT '',
    period_to       VARCHAR(40) NOT NULL DEFAULT '',
    filters         TEXT NOT NULL DEFAULT '',
    password_hash   VARCHAR(100) NOT NULL DEFAULT '',
    expires_at      INTEGER NOT NULL DEFAULT 0,
    shows_revenue   BOOLEAN NOT NULL DEFAULT FALSE,
    shows_internals BOOLEAN NOT NULL DEFAULT FALSE,
    UNIQUE (workspace_id, link_id, tag, campaign, filters)
);
INSERT INTO shares (id, workspace_id, link_id, tag, campaign, token, created_at, creator_id, time_zone, period_range, period_from, period_to)
SELECT id, workspace_id, link_id, tag, campaign, token, created_at, creator_id, time_zone, period_range, period_from, period_to FROM old_shares;
DROP TABLE old_shares;

-- Reports that are saved by name. spec is JSON.
CREATE TABLE views (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace_id INTEGER NOT NULL REFERENCES workspaces,
    name         VARCHAR(80) NOT NULL,
    spec         TEXT NOT NULL,
    UNIQUE (workspace_id, name)
);

-- Who gets a view each week. It ends with their membership.
CREATE TABLE view_mails (
    view_id      INTEGER NOT NULL REFERENCES views ON DELETE CASCADE,
    user_id      INTEGER NOT NULL,
    workspace_id INTEGER NOT NULL,
    due_at       INTEGER NOT NULL,
    PRIMARY KEY (view_id, user_id),
    FOREIGN KEY (workspace_id, user_id) REFERENCES members ON DELETE CASCADE
);
CREATE INDEX view_mails_by_due ON view_mails (due_at);
CREATE INDEX view_mails_by_member ON view_mails (workspace_id, user_id);
