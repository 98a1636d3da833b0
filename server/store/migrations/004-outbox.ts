export const outbox = `
  -- Each thing that the bot shows in a chat. A row is due when Telegram does not have its present content.
  CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    priority INTEGER NOT NULL,
    readers TEXT NOT NULL,
    content TEXT NOT NULL,
    due INTEGER NOT NULL DEFAULT 1,
    held_until INTEGER,
    session_id TEXT,
    request_id TEXT,
    memo TEXT,
    bot_id INTEGER,
    message_id INTEGER,
    created_at INTEGER NOT NULL,
    UNIQUE (chat_id, key)
  );
  CREATE INDEX outbox_due ON outbox (chat_id, priority, id) WHERE due;
  CREATE INDEX outbox_held ON outbox (held_until) WHERE held_until IS NOT NULL;
  CREATE INDEX outbox_request ON outbox (request_id) WHERE request_id IS NOT NULL;
  CREATE INDEX outbox_message ON outbox (chat_id, message_id);

  -- Members' chat messages. The payload is cleared once handled; the row stays, so that a redelivery is known.
  CREATE TABLE inbox (
    bot_id INTEGER NOT NULL,
    chat_id INTEGER NOT NULL,
    message_id INTEGER NOT NULL,
    payload TEXT,
    received_at INTEGER NOT NULL,
    PRIMARY KEY (bot_id, chat_id, message_id)
  );
  CREATE INDEX inbox_waiting ON inbox (bot_id, chat_id) WHERE payload IS NOT NULL`;
