-- +goose Up

-- The people whom the first release counted in its last days, so that the upgrade does not count them again.
CREATE TABLE IF NOT EXISTS visitors (
    day  INTEGER NOT NULL,
    mark INTEGER NOT NULL,
    PRIMARY KEY (day, mark)
) WITHOUT ROWID;
