/** One row, with the time of the last write, by which an older state of this database is recognised. */
export const lastWrite = 'CREATE TABLE last_write (at INTEGER NOT NULL) STRICT; INSERT INTO last_write VALUES (0)';
