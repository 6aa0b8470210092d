-- +goose Up

-- external_id repeats a part of spec. trashed_at is in the index so that a link in the trash does not hold its id.
ALTER TABLE links ADD COLUMN external_id VARCHAR(255) NOT NULL DEFAULT '';
CREATE UNIQUE INDEX links_by_external_id ON links (workspace_id, external_id, trashed_at) WHERE external_id <> '';

-- Who a single sign-on provider says that a user is. A user has one identity with each provider.
CREATE TABLE identities (
    issuer  VARCHAR(255) NOT NULL,
    subject VARCHAR(255) NOT NULL,
    user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    PRIMARY KEY (issuer, subject)
);
CREATE UNIQUE INDEX identities_by_user ON identities (user_id, issuer);

-- Set for a member whose role comes from their groups at the provider.
ALTER TABLE members ADD COLUMN follows_groups BOOLEAN NOT NULL DEFAULT FALSE;

-- actor and token are names, not ids, so that an entry outlasts what it names.
CREATE TABLE audit_log (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace_id INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    at           INTEGER NOT NULL,
    actor        VARCHAR(254) NOT NULL,
    via          VARCHAR(16) NOT NULL,
    token        VARCHAR(100) NOT NULL,
    action       VARCHAR(40) NOT NULL,
    subject      TEXT NOT NULL
);
CREATE INDEX audit_log_by_workspace ON audit_log (workspace_id, id);
