-- +goose Up

-- This counter is only a lock. Conversions take their ids from link_events, since each is a webhook event too.
INSERT INTO counters (name, value) VALUES ('conversions', 0);

-- The dimensions of each click that has an id, as in visits. They stay while it can be credited, though its visit expires.
-- Those of an A/B test stay for good, since they are its visitors.
CREATE TABLE tracked_clicks (
    click_id       TEXT PRIMARY KEY,
    workspace_id   BIGINT NOT NULL,
    link_id        BIGINT NOT NULL,
    at             BIGINT NOT NULL,
    visitor        BIGINT,
    destination_id BIGINT NOT NULL DEFAULT 0,
    qr             BOOLEAN NOT NULL DEFAULT FALSE,
    platform       TEXT NOT NULL DEFAULT '',
    os             TEXT NOT NULL DEFAULT '',
    browser        TEXT NOT NULL DEFAULT '',
    in_app         TEXT NOT NULL DEFAULT '',
    country        TEXT NOT NULL DEFAULT '',
    language       TEXT NOT NULL DEFAULT '',
    variant        TEXT NOT NULL DEFAULT '',
    referrer_site  TEXT NOT NULL DEFAULT '',
    region         TEXT NOT NULL DEFAULT '',
    city           TEXT NOT NULL DEFAULT '',
    utm_source     TEXT NOT NULL DEFAULT '',
    utm_medium     TEXT NOT NULL DEFAULT '',
    utm_campaign   TEXT NOT NULL DEFAULT '',
    utm_term       TEXT NOT NULL DEFAULT '',
    utm_content    TEXT NOT NULL DEFAULT '',
    shared_by      TEXT NOT NULL DEFAULT '',
    params         TEXT NOT NULL DEFAULT '',
    suspect        TEXT NOT NULL DEFAULT ''
);
CREATE INDEX tracked_clicks_by_age ON tracked_clicks (workspace_id, at) WHERE variant = '';
CREATE INDEX tracked_clicks_of_splits ON tracked_clicks (link_id, at) WHERE variant <> '';

-- One row for each lead, sale and refund. A refund's amount is positive too.
CREATE TABLE conversions (
    id             BIGINT PRIMARY KEY,
    workspace_id   BIGINT NOT NULL,
    link_id        BIGINT NOT NULL,
    at             BIGINT NOT NULL,
    type           TEXT NOT NULL,
    -- In the currency's minor units. A lead has 0 and ''.
    amount         BIGINT NOT NULL,
    currency       TEXT NOT NULL,
    event_id       TEXT NOT NULL,
    customer_id    TEXT NOT NULL,
    name           TEXT NOT NULL,
    click_id       TEXT NOT NULL,
    -- The rest is copied from the click, and is empty while that is pending in a journal.
    click_pending  BOOLEAN NOT NULL DEFAULT TRUE,
    visitor        BIGINT,
    destination_id BIGINT NOT NULL DEFAULT 0,
    qr             BOOLEAN NOT NULL DEFAULT FALSE,
    platform       TEXT NOT NULL DEFAULT '',
    os             TEXT NOT NULL DEFAULT '',
    browser        TEXT NOT NULL DEFAULT '',
    in_app         TEXT NOT NULL DEFAULT '',
    country        TEXT NOT NULL DEFAULT '',
    language       TEXT NOT NULL DEFAULT '',
    variant        TEXT NOT NULL DEFAULT '',
    referrer_site  TEXT NOT NULL DEFAULT '',
    region         TEXT NOT NULL DEFAULT '',
    city           TEXT NOT NULL DEFAULT '',
    utm_source     TEXT NOT NULL DEFAULT '',
    utm_medium     TEXT NOT NULL DEFAULT '',
    utm_campaign   TEXT NOT NULL DEFAULT '',
    utm_term       TEXT NOT NULL DEFAULT '',
    utm_content    TEXT NOT NULL DEFAULT '',
    shared_by      TEXT NOT NULL DEFAULT '',
    params         TEXT NOT NULL DEFAULT '',
    suspect        TEXT NOT NULL DEFAULT ''
);
CREATE UNIQUE INDEX conversions_by_event ON conversions (workspace_id, event_id);
CREATE INDEX conversions_by_workspace ON conversions (workspace_id, id);
CREATE INDEX conversions_by_time ON conversions (workspace_id, at);
CREATE INDEX conversions_by_link ON conversions (link_id, at);
CREATE INDEX conversions_by_customer ON conversions (workspace_id, customer_id, id);
CREATE INDEX conversions_by_click ON conversions (click_id);

-- The sums of conversions, for the list of links. Leads are under the currency ''.
CREATE TABLE link_conversions (
    link_id      BIGINT NOT NULL,
    currency     TEXT NOT NULL,
    workspace_id BIGINT NOT NULL,
    leads        BIGINT NOT NULL,
    sales        BIGINT NOT NULL,
    revenue      BIGINT NOT NULL,
    PRIMARY KEY (link_id, currency)
);
