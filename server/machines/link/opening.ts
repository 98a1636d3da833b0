/** `aipager link` upgrades a request for this path on the control socket, and then carries the link's bytes. */
export const LINK_UPGRADE = '/control/stream';

/** A link begins with one line from each end: this mark, and JSON. */
export const MARK = 'aipager-link ';

export const greetingLine = (greeting: object): string => `${MARK}${JSON.stringify(greeting)}\n`;
