/** Sessions and all that belongs to them. Columns named `body` hold JSON, whose schema is beside the code that reads it. */
export const sessions = `
CREATE TABLE sessions (id TEXT PRIMARY KEY, host_seq INTEGER NOT NULL DEFAULT 0, body TEXT NOT NULL) STRICT;

CREATE TABLE events (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  key TEXT NOT NULL,
  position REAL NOT NULL,
  rev INTEGER NOT NULL,
  at INTEGER NOT NULL,
  body TEXT NOT NULL,
  UNIQUE (session_id, key)
) STRICT;
CREATE INDEX events_by_position ON events (session_id, position);
CREATE INDEX events_by_rev ON events (rev);
CREATE INDEX events_by_time ON events (at);

CREATE TABLE messages (
  id TEXT PRIMARY KEY,
  session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  key TEXT,
  state TEXT NOT NULL,
  rank INTEGER NOT NULL,
  typed TEXT NOT NULL,
  at INTEGER NOT NULL,
  UNIQUE (session_id, key)
) STRICT;
CREATE INDEX messages_by_state ON messages (session_id, state, rank);

CREATE TABLE authorships (
  session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  key TEXT NOT NULL,
  body TEXT NOT NULL,
  PRIMARY KEY (session_id, key)
) STRICT;

CREATE TABLE calls (
  session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
  id TEXT NOT NULL,
  open INTEGER NOT NULL,
  at INTEGER NOT NULL,
  body TEXT NOT NULL,
  PRIMARY KEY (session_id, id)
) STRICT;
CREATE INDEX calls_open ON calls (session_id) WHERE open;

CREATE TABLE approvals (
  id TEXT PRIMARY KEY,
  session_id TEXT REFERENCES sessions ON DELETE CASCADE,
  call_id TEXT,
  open INTEGER NOT NULL,
  allowed_rules TEXT,
  workspace TEXT NOT NULL,
  at INTEGER NOT NULL,
  body TEXT NOT NULL
) STRICT;
CREATE INDEX approvals_open ON approvals (session_id) WHERE open;
CREATE INDEX approvals_by_call ON approvals (session_id, call_id);
CREATE INDEX approvals_by_rules ON approvals (workspace, allowed_rules) WHERE allowed_rules IS NOT NULL`;
