export const people = `
CREATE TABLE invitations (
  id TEXT PRIMARY KEY,
  code_hash TEXT NOT NULL UNIQUE,
  role TEXT NOT NULL,
  by_id INTEGER NOT NULL,
  by_name TEXT NOT NULL,
  expires_at INTEGER NOT NULL,
  used_by INTEGER
) STRICT;

CREATE TABLE wrong_codes (sender INTEGER NOT NULL, at INTEGER NOT NULL) STRICT;

-- A device has a code for as long as it waits to be confirmed.
CREATE TABLE devices (
  id TEXT PRIMARY KEY,
  person_id INTEGER NOT NULL,
  key_hash TEXT NOT NULL,
  name TEXT NOT NULL,
  code TEXT UNIQUE,
  seen_at INTEGER NOT NULL,
  UNIQUE (person_id, key_hash)
) STRICT;

CREATE TABLE bot_name (only INTEGER PRIMARY KEY CHECK (only = 1), name TEXT NOT NULL) STRICT`;
