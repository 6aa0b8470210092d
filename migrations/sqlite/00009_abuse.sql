-- +goose Up

-- A link stops while the account that made it is disabled.
ALTER TABLE links ADD COLUMN creator_id INTEGER NOT NULL DEFAULT 0;
CREATE INDEX links_disabled ON links (id) WHERE disabled;

CREATE TABLE blocked_hosts (
    host VARCHAR(253) PRIMARY KEY
) WITHOUT ROWID;

-- destination is the link's url when it was reported, which its owner cannot edit away.
CREATE TABLE abuse_reports (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    link_id     INTEGER NOT NULL,
    reason      VARCHAR(16) NOT NULL,
    details     TEXT NOT NULL,
    destination TEXT NOT NULL,
    created_at  INTEGER NOT NULL
);
CREATE INDEX abuse_reports_by_link ON abuse_reports (link_id);
