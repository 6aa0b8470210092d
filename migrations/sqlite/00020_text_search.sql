-- +goose Up

DROP TABLE search_slices;
DROP TABLE search_edits;
DELETE FROM search_progress;

-- What a search looks through, for the live links up to search_progress.last_link_id. A server fills it from links.
-- text is the key, title and URL without case or accents. ascii is the same in a-z and 0-9 alone, for the index.
CREATE TABLE link_texts (
    link_id      INTEGER PRIMARY KEY,
    workspace_id INTEGER NOT NULL,
    text         TEXT NOT NULL,
    ascii        TEXT NOT NULL
);

CREATE VIRTUAL TABLE link_trigrams USING fts5 (
    text UNINDEXED, ascii, content = link_texts, content_rowid = link_id, tokenize = trigram, detail = none, columnsize = 0
);

-- +goose StatementBegin
CREATE TRIGGER link_texts_inserted AFTER INSERT ON link_texts BEGIN
    INSERT INTO link_trigrams (rowid, text, ascii) VALUES (new.link_id, new.text, new.ascii);
END;
CREATE TRIGGER link_texts_deleted AFTER DELETE ON link_texts BEGIN
    INSERT INTO link_trigrams (link_trigrams, rowid, text, ascii) VALUES ('delete', old.link_id, old.text, old.ascii);
END;
-- +goose StatementEnd

DROP INDEX links_by_domain;
CREATE INDEX links_by_domain ON links (domain_id, workspace_id, archived, id) WHERE NOT deleted;
