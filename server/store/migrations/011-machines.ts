export const machines = `
  -- On a hub: what each linked machine last reported, to be shown while it is offline.
  CREATE TABLE machines (name TEXT PRIMARY KEY, body TEXT NOT NULL);
  CREATE TABLE machine_sessions (
    id TEXT PRIMARY KEY,
    machine TEXT NOT NULL REFERENCES machines ON DELETE CASCADE,
    body TEXT NOT NULL
  );
  CREATE INDEX machine_sessions_by_machine ON machine_sessions (machine);
  CREATE TABLE machine_requests (
    id TEXT PRIMARY KEY,
    machine TEXT NOT NULL REFERENCES machines ON DELETE CASCADE,
    closed_at INTEGER,
    body TEXT NOT NULL
  );
  CREATE INDEX machine_requests_by_machine ON machine_requests (machine, closed_at);

  -- On a hub: messages that their machine has not taken yet.
  CREATE TABLE machine_messages (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    machine TEXT NOT NULL REFERENCES machines ON DELETE CASCADE,
    session_id TEXT NOT NULL,
    state TEXT NOT NULL,
    error TEXT,
    body TEXT NOT NULL,
    created_at INTEGER NOT NULL
  );
  CREATE INDEX machine_messages_by_session ON machine_messages (session_id, state);

  -- On a linked machine: notices for the chat that its hub has not taken yet.
  CREATE TABLE hub_notices (seq INTEGER PRIMARY KEY AUTOINCREMENT, body TEXT NOT NULL)`;
