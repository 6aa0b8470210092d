-- +goose Up

-- The base domain is never removed, so its links need no entry.
CREATE INDEX links_by_domain ON links (domain_id) WHERE domain_id <> 1 AND NOT deleted;

CREATE INDEX app_domains_by_workspace ON app_domains (workspace_id);
CREATE INDEX app_domains_by_domain ON app_domains (domain_id);
CREATE INDEX link_events_by_workspace ON link_events (workspace_id, at, id);

-- For the sweeps.
CREATE INDEX parcels_by_time ON parcels (created_at);
CREATE INDEX attempts_by_time ON attempts (at);
CREATE INDEX imports_by_time ON imports (updated_at);
CREATE INDEX tickets_by_expiry ON tickets (expires_at);
CREATE INDEX invitations_by_expiry ON invitations (expires_at);
CREATE INDEX sessions_by_expiry ON credentials (expires_at) WHERE purpose = 'session';
