-- +goose Up

-- The people whom the first release counted in its last days, so that the upgrade does not count them again.
CREATE TABLE IF NOT EXISTS visitors (
    day  BIGINT NOT NULL,
    mark BIGINT NOT NULL,
    PRIMARY KEY (day, mark)
);

COMMENT ON TABLE visits IS 'One row for each visit. A click is a visit of the kind ''web'' that is no bot.';
COMMENT ON COLUMN visits.at IS 'Milliseconds since 1970';
COMMENT ON COLUMN visits.day IS 'The date in the workspace''s time zone, in days since 1970';
COMMENT ON COLUMN visits.kind IS 'web, open or install';
COMMENT ON COLUMN visits.visitor IS 'A hash that is the same for one person''s clicks within a day';
COMMENT ON COLUMN visits.new_on_link IS 'For a click with no visitor: 1 if it was the person''s first of the day on the link';
COMMENT ON COLUMN visits.new_in_workspace IS 'Like new_on_link, for the workspace';
COMMENT ON COLUMN visits.destination_id IS 'A row of texts, or 0';
COMMENT ON COLUMN visits.referrer_id IS 'A row of texts, or 0';
COMMENT ON COLUMN visits.user_agent_id IS 'A row of texts, or 0';
COMMENT ON COLUMN visits.suspect IS 'Why the click looks like a mail scanner''s';
