-- +goose Up

ALTER TABLE imports ADD COLUMN dry_run BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE imports SET dry_run = TRUE WHERE report LIKE '%"dryRun":true%';

-- The links that an import made, for undoing it. Those of one batch have consecutive ids and one updated_at,
-- which is stored_at until a link is edited.
CREATE TABLE import_batches (
    import_id     BIGINT NOT NULL REFERENCES imports ON DELETE CASCADE,
    first_link_id BIGINT NOT NULL,
    last_link_id  BIGINT NOT NULL,
    stored_at     BIGINT NOT NULL,
    PRIMARY KEY (import_id, first_link_id)
);
