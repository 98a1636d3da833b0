/** Connections that have not signed in. Past the limit the oldest is cut off, so a newcomer always gets its chance. */
export type Strangers<Connection> = { add(connection: Connection): void; delete(connection: Connection): void };

export function limitStrangers<Connection>(
  limit: number,
  cutOff: (connection: Connection) => void,
): Strangers<Connection> {
  const strangers = new Set<Connection>();
  return {
    add(connection) {
      strangers.add(connection);
      const [oldest] = strangers;
      if (oldest === undefined || strangers.size <= limit) return;
      strangers.delete(oldest);
      cutOff(oldest);
    },
    delete: (connection) => void strangers.delete(connection),
  };
}
