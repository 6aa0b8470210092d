-- +goose Up

-- The keys in link_keys that are patterns. prefix is the fold of the first part, or '' if that is a placeholder.
CREATE TABLE link_patterns (
    prefix       VARCHAR(200) NOT NULL,
    domain_id    INTEGER NOT NULL,
    key          VARCHAR(200) NOT NULL,
    workspace_id INTEGER NOT NULL,
    link_id      INTEGER NOT NULL,
    PRIMARY KEY (prefix, domain_id, key)
);
CREATE INDEX link_patterns_by_workspace ON link_patterns (workspace_id);
CREATE INDEX link_patterns_by_link ON link_patterns (link_id);

-- With spaces between them. None means any.
ALTER TABLE credentials ADD COLUMN allowed_hosts TEXT NOT NULL DEFAULT '';
