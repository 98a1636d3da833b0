/** When this database took the place of a damaged or lost one. */
export const restores = 'CREATE TABLE restores (at INTEGER NOT NULL) STRICT';
