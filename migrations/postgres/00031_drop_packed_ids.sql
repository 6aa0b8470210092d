-- +goose Up

ALTER TABLE attempts DROP COLUMN events;
ALTER TABLE queued_batches DROP COLUMN events;

CREATE INDEX queued_batches_by_endpoint ON queued_batches (endpoint_id, fixed, due_at, id, size);
CREATE INDEX queued_batches_by_visit ON queued_batches (oldest_visit);
CREATE INDEX queued_batches_by_time ON queued_batches (created_at);
