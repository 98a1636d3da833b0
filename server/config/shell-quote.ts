/** The text as one word of a POSIX shell. */
export const shellQuote = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** As `shellQuote`, with no quotes where none are needed: for a command that a person is told to type. */
export const shellWord = (text: string): string => (/^[\p{L}\p{N}_./-]+$/u.test(text) ? text : shellQuote(text));
