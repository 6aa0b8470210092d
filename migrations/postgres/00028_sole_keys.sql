-- +goose Up

-- Set while a link's key holds its id, and no other key has the same fold. A click then needs no row of link_keys.
ALTER TABLE links ADD COLUMN sole_key BOOLEAN NOT NULL DEFAULT FALSE;

-- Earlier links stay unmarked, since marking them would rewrite the whole table.
INSERT INTO counters (name, value) SELECT 'links_before_sole_key', value FROM counters WHERE name = 'links';
