-- +goose Up

DROP TABLE search_slices;
DROP TABLE search_edits;
DELETE FROM search_progress;

-- What a search looks through, for the live links up to search_progress.last_link_id. A server fills it from links.
-- text is the key, title and URL without case or accents. ascii is the same in a-z and 0-9 alone, for the index.
CREATE TABLE link_texts (
    link_id      BIGINT PRIMARY KEY,
    workspace_id BIGINT NOT NULL,
    text         TEXT NOT NULL,
    ascii        TEXT NOT NULL
);
-- With the default of 100 samples, the planner cannot tell a word of one link in a hundred from a rare one.
ALTER TABLE link_texts ALTER ascii SET STATISTICS 1000;

-- Searches work without this index, so a server that lacks pg_trgm, or a user who may not create it, does without.
-- Every search reads the index's list of pending rows, which is therefore kept short.
-- +goose StatementBegin
DO $$
BEGIN
    CREATE EXTENSION IF NOT EXISTS pg_trgm;
    EXECUTE format(
        'CREATE INDEX link_trigrams ON link_texts USING gin (ascii %s.gin_trgm_ops) WITH (gin_pending_list_limit = 512)',
        (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'pg_trgm'));
EXCEPTION WHEN OTHERS THEN
    RAISE WARNING 'searches will have no index: %', SQLERRM;
END
$$;
-- +goose StatementEnd

-- Parallel workers would read far down the most clicked links before the first of them reached a page.
ALTER TABLE link_counts SET (parallel_workers = 0);

DROP INDEX links_by_domain;
CREATE INDEX links_by_domain ON links (domain_id, workspace_id, archived, id) WHERE NOT deleted;
