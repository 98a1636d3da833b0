/** Without these, deleting one row reads a whole table: to find it, or to check that nothing refers to it. */
export const expiry = `
CREATE INDEX messages_by_time ON messages (at);
CREATE INDEX calls_by_time ON calls (at);
CREATE INDEX approvals_by_time ON approvals (at);
CREATE INDEX session_usage_by_session ON session_usage (session_id);
CREATE INDEX snapshots_by_folder ON snapshots (folder);
CREATE INDEX baselines_by_folder ON baselines (folder);
CREATE INDEX baselines_by_snapshot ON baselines (snapshot);
CREATE INDEX turn_snapshots_by_start ON turn_snapshots (at_start);
CREATE INDEX turn_snapshots_by_end ON turn_snapshots (at_end) WHERE at_end IS NOT NULL;
CREATE INDEX edits_in_order ON edits (session_id);
CREATE INDEX reverts_of_session ON reverts (session_id)`;
