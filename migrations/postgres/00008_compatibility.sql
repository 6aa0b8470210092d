-- +goose Up

-- A release that lacks the migration numbered needs refuses this database. A migration that only adds
-- leaves it alone; one that would make earlier releases misread or damage data raises it.
CREATE TABLE compatibility (
    id    INTEGER PRIMARY KEY CHECK (id = 1),
    needs BIGINT NOT NULL
);
INSERT INTO compatibility (id, needs) VALUES (1, 8);
