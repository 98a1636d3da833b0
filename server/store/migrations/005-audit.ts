/** Where the audit log ends. It is kept apart from the log, so that a cut-off end shows. */
export const audit = `
CREATE TABLE audit_head (
  seq INTEGER NOT NULL,
  mac TEXT NOT NULL,
  stamp TEXT NOT NULL,
  problem TEXT
);
INSERT INTO audit_head VALUES (0, '', '', NULL)`;
