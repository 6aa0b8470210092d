-- +goose Up

-- A busy day's lines by quarter of an hour, for a report that starts or ends within that day. visitors counts
-- a value's visitors in the quarter of their first click, and last_visitors in that of their last.
CREATE TABLE rollup_line_quarters (
    rollup_id     INTEGER NOT NULL REFERENCES visit_rollups ON DELETE CASCADE,
    line          INTEGER NOT NULL,
    start         INTEGER NOT NULL,
    value_id      INTEGER NOT NULL,
    clicks        INTEGER NOT NULL,
    visitors      INTEGER NOT NULL,
    last_visitors INTEGER NOT NULL,
    scans         INTEGER NOT NULL,
    suspects      INTEGER NOT NULL,
    bots          INTEGER NOT NULL,
    opens         INTEGER NOT NULL,
    installs      INTEGER NOT NULL,
    value         TEXT NOT NULL,
    PRIMARY KEY (rollup_id, line)
) WITHOUT ROWID;

-- These find a breakdown's top lines without reading the long tail.
CREATE INDEX rollup_lines_by_clicks ON rollup_lines (rollup_id, clicks) WHERE clicks >= 10;
CREATE INDEX rollup_lines_by_installs ON rollup_lines (rollup_id, installs) WHERE installs > 0;
