export const outbox = ``;
