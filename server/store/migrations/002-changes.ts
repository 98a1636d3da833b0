export const changes = ``;
