export const changes = `
CREATE TABLE snapshots (
  id TEXT PRIMARY KEY,
  folder TEXT NOT NULL,
  content TEXT NOT NULL
);
CREATE TABLE baselines (
  session_id TEXT PRIMARY KEY,
  folder TEXT NOT NULL,
  root TEXT NOT NULL,
  snapshot TEXT NOT NULL REFERENCES snapshots
);
CREATE TABLE turn_snapshots (
  session_id TEXT NOT NULL REFERENCES baselines ON DELETE CASCADE,
  id TEXT NOT NULL,
  number INTEGER NOT NULL,
  title TEXT NOT NULL,
  started_at INTEGER NOT NULL,
  at_start TEXT NOT NULL REFERENCES snapshots,
  at_end TEXT REFERENCES snapshots,
  PRIMARY KEY (session_id, id)
);
CREATE TABLE reverts (
  id TEXT PRIMARY KEY,
  session_id TEXT NOT NULL REFERENCES baselines ON DELETE CASCADE,
  steps TEXT NOT NULL,
  undone INTEGER NOT NULL DEFAULT 0
)`;
