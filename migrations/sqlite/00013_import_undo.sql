-- +goose Up

ALTER TABLE imports ADD COLUMN dry_run BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE imports SET dry_run = TRUE WHERE report LIKE '%"dryRun":true%';

-- The links that an import made, for undoing it. Those of one batch have consecutive ids and one updated_at,
-- which is stored_at until a link is edited.
CREATE TABLE import_batches (
    import_id     INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE,
    first_link_id INTEGER NOT NULL,
    last_link_id  INTEGER NOT NULL,
    stored_at     INTEGER NOT NULL,
    PRIMARY KEY (import_id, first_link_id)
) WITHOUT ROWID;
