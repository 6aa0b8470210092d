-- +goose Up

-- proof is the value of the TXT record that verifies the domain. settings is JSON.
ALTER TABLE domains ADD COLUMN proof VARCHAR(64) NOT NULL DEFAULT '';
ALTER TABLE domains ADD COLUMN settings TEXT NOT NULL DEFAULT '{}';
CREATE UNIQUE INDEX domains_by_workspace ON domains (workspace_id, host);
-- Any number of workspaces may claim a host, and one can verify it.
CREATE UNIQUE INDEX domains_served ON domains (host) WHERE verified AND workspace_id IS NOT NULL;

-- spec is the app's JSON.
CREATE TABLE apps (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    workspace_id INTEGER NOT NULL REFERENCES workspaces ON DELETE CASCADE,
    spec         TEXT NOT NULL
);
CREATE INDEX apps_by_workspace ON apps (workspace_id);

CREATE TABLE app_domains (
    app_id       INTEGER NOT NULL REFERENCES apps ON DELETE CASCADE,
    domain_id    INTEGER NOT NULL REFERENCES domains ON DELETE CASCADE,
    workspace_id INTEGER NOT NULL,
    PRIMARY KEY (app_id, domain_id)
);

-- The install tokens that have been redeemed, kept until they expire. Tokens are signed, so issuing one writes nothing.
CREATE TABLE install_redemptions (
    nonce        INTEGER PRIMARY KEY,
    workspace_id INTEGER NOT NULL,
    expires_at   INTEGER NOT NULL
);
CREATE INDEX install_redemptions_by_expiry ON install_redemptions (expires_at);
