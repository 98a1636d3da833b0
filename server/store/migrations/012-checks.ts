export const checks = `
-- Each change to the audit log by anything but aipager gets a new id, and the whole log is then due a check.
ALTER TABLE audit_head ADD COLUMN change_id TEXT NOT NULL DEFAULT '';
ALTER TABLE audit_head ADD COLUMN is_checked INTEGER NOT NULL DEFAULT 1;

-- A table of its own, since an older daemon inserts into devices by position.
CREATE TABLE device_pairings (id TEXT PRIMARY KEY REFERENCES devices ON DELETE CASCADE, at INTEGER NOT NULL) STRICT;

-- The chats that Telegram last said the bot cannot write in, with its words.
CREATE TABLE closed_chats (
  bot_id INTEGER NOT NULL,
  chat_id INTEGER NOT NULL,
  detail TEXT NOT NULL,
  PRIMARY KEY (bot_id, chat_id)
) STRICT`;
