const PREFIX = 'outside-';

/** A session that was started outside has no id of ours, so its requests and notices name its conversation. */
export const outsideId = (conversationId: string): string => PREFIX + conversationId;

export const isOutsideId = (sessionId: string | null | undefined): boolean => sessionId?.startsWith(PREFIX) ?? false;

export const conversationOfOutsideId = (sessionId: string): string => sessionId.slice(PREFIX.length);
