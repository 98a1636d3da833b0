/** Past these, input is refused with a message that names the limit. `docs/reference.md` lists them. */
export const LIMITS = {
  bodyBytes: 1024 * 1024,
  uploadBytes: 20 * 1024 * 1024,
  attachmentsPerMessage: 10,
  attachmentsPerSession: 500,
  messageChars: 100_000,
  queuedPerSession: 100,
  liveSessions: 100,
  socketsPerPerson: 32,
  /** Connections on which no request has signed in yet. Past this the oldest is closed. */
  anonymousConnections: 500,
  /** WebSockets that have not signed in yet. Past this the oldest is closed. */
  anonymousSockets: 200,
  /** What may wait unread on one WebSocket before it is closed. */
  socketBacklogBytes: 16 * 1024 * 1024,
  /** The log is set aside at this size, and one earlier file is kept. */
  logBytes: 10 * 1024 * 1024,
  /** Characters of a tool's input field or output that the timeline and a card keep. Commands are kept whole. */
  previewChars: 16_000,
  commandChars: 200_000,
  commandNesting: 32,
  /** Words of a command after its loops, braces and globs are expanded. */
  commandWords: 50_000,
  /** A path in a tool call: as long as Linux takes. */
  pathChars: 4096,
  /** A rule typed in the app. */
  ruleChars: 2000,
  eventsPerPage: 100,
  endedPerPage: 50,
  conversationsListed: 50,
  launchDataHours: 24,
  launchDataChars: 8192,
  /** One person's requests: so many at once, and then so many a second. */
  requestBurst: 1000,
  requestsPerSecond: 100,
  /** Refused sign-ins, from everyone together. Past this they get 429; a valid sign-in is never affected. */
  refusalBurst: 1000,
  refusalsPerSecond: 20,
  /** Refused sign-ins of one kind that are written to the logs. The rest are only counted. */
  refusalsLoggedPerHour: 20,
  invitationHours: 24,
  ownerInvitationMinutes: 30,
  openInvitations: 50,
  /** Wrong invitation codes within `lockoutMinutes`, after which no code is tried. */
  wrongCodesPerSender: 5,
  wrongCodesOverall: 50,
  lockoutMinutes: 15,
  pairingMinutes: 10,
  waitingDevicesPerPerson: 5,
  devicesPerPerson: 20,
  /** A larger file is listed as changed, but no snapshot keeps its content. */
  snapshotFileBytes: 20 * 1024 * 1024,
  /** What one snapshot may add. */
  snapshotFiles: 200_000,
  snapshotBytes: 2 * 1024 * 1024 * 1024,
  /** A larger file shows its counts and no lines. */
  diffFileBytes: 2 * 1024 * 1024,
  diffLines: 5000,
  /** A commit, push or merge with its hooks, or a worktree's set-up. */
  branchWorkMinutes: 30,
  commentsPerReview: 200,
  /** A file that is downloaded or sent to the chat. */
  downloadBytes: 20 * 1024 * 1024,
  downloadMinutes: 2,
  pictureBytes: 10 * 1024 * 1024,
  picturesPerEvent: 10,
  /** Past this a session's oldest pictures are deleted. */
  sessionPictureBytes: 500 * 1024 * 1024,
  folderEntries: 2000,
  searchChars: 200,
  /** Addresses that are open for previews at one time. */
  openPreviews: 4,
  previewTicketMinutes: 2,
  /** One person's drafts, review comments and viewed marks. Past this the oldest go. */
  draftsChars: 4_000_000,
  drafts: 1000,
  machines: 50,
  /** One reply or frame from a linked machine. */
  linkMessageBytes: 64 * 1024 * 1024,
} as const;
