-- +goose Up

-- Certificates, their keys, the ACME account and open challenges. Paths sort by byte, so a folder is a range.
CREATE TABLE certificate_files (
    path        TEXT COLLATE "C" PRIMARY KEY,
    content     BYTEA NOT NULL,
    modified_at BIGINT NOT NULL
);

CREATE TABLE certificate_locks (
    name       TEXT PRIMARY KEY,
    holder     TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);
