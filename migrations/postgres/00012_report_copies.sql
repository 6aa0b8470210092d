-- +goose Up

-- A report outlasts its link's workspace, so it has its own copy of what the operator needs.
ALTER TABLE abuse_reports ADD COLUMN short_url TEXT NOT NULL DEFAULT '';
ALTER TABLE abuse_reports ADD COLUMN creator_id BIGINT NOT NULL DEFAULT 0;
