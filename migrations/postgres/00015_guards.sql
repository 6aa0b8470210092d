-- +goose Up

-- Every URL that the link's split has had, as a JSON list. A URL's place in it is its letter in the stats.
-- Empty until the split's URLs are edited.
ALTER TABLE links ADD COLUMN split_history TEXT NOT NULL DEFAULT '';

-- The clicks of browsers that a capped link had let in before. They do not count against the cap.
ALTER TABLE link_counts ADD COLUMN repeats BIGINT NOT NULL DEFAULT 0;

-- The browsers that a capped link has let in. browser is the random number in a cookie of that link alone.
CREATE TABLE admissions (
    link_id BIGINT NOT NULL,
    browser BIGINT NOT NULL,
    PRIMARY KEY (link_id, browser)
);

-- Private peers that sent X-Forwarded-For without being in SIGNPOST_TRUSTED_PROXIES, to tell the operator of.
CREATE TABLE untrusted_proxies (
    address VARCHAR(45) PRIMARY KEY,
    seen_at BIGINT NOT NULL
);

-- Keeps salts out of the write-ahead log, and so out of its archives and of standbys.
ALTER TABLE salts SET UNLOGGED;
