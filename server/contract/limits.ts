/** Past these, input is refused with a message that names the limit. `docs/reference.md` lists them. */
export const LIMITS = {
  bodyBytes: 1024 * 1024,
  uploadBytes: 20 * 1024 * 1024,
  attachmentsPerMessage: 10,
  messageChars: 100_000,
  queuedPerSession: 100,
  liveSessions: 100,
  socketsPerPerson: 32,
  /** Characters of a tool's input field or output that the timeline and a card keep. Commands are kept whole. */
  previewChars: 16_000,
  eventsPerPage: 100,
  launchDataHours: 24,
} as const;
