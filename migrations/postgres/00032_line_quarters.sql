-- +goose Up

-- A busy day's lines by quarter of an hour, for a report that starts or ends within that day. visitors counts
-- a value's visitors in the quarter of their first click, and last_visitors in that of their last.
CREATE TABLE rollup_line_quarters (
    rollup_id     BIGINT NOT NULL REFERENCES visit_rollups ON DELETE CASCADE,
    line          BIGINT NOT NULL,
    start         BIGINT NOT NULL,
    value_id      BIGINT NOT NULL,
    clicks        BIGINT NOT NULL,
    visitors      BIGINT NOT NULL,
    last_visitors BIGINT NOT NULL,
    scans         BIGINT NOT NULL,
    suspects      BIGINT NOT NULL,
    bots          BIGINT NOT NULL,
    opens         BIGINT NOT NULL,
    installs      BIGINT NOT NULL,
    value         TEXT NOT NULL,
    PRIMARY KEY (rollup_id, line)
);

-- Like rollup_lines_by_clicks, for a breakdown that is sorted by installs.
CREATE INDEX rollup_lines_by_installs ON rollup_lines (rollup_id, installs) WHERE installs > 0;
