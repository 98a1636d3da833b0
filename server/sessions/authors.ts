import * as z from 'zod';
import type { Rights } from '../access/rights.ts';
import { leastOf, NOBODY } from '../access/roles.ts';
import { mayWriteIn, requireWriterIn } from '../access/writers.ts';
import { Person, type Role } from '../contract/rights.ts';
import type { Base } from '../store/base.ts';
import { bodyRow } from '../store/json.ts';
import type { Walls } from '../walls/walls.ts';
import type { Records } from './records.ts';

/** Whose words a turn or a subagent is acting on. It gets the rights that all of them share. */
export const Authorship = z.object({
  authors: z.array(Person),
  /** Every word of it was typed at the desk. */
  atDesk: z.boolean(),
  /** What the injection guard saw in it. */
  warning: z.string().optional(),
  /** For a subagent: the call that started it. */
  parent: z.string().optional(),
});
export type Authorship = z.infer<typeof Authorship>;

/** Everyone who has written to the session. A turn that nobody can be named for is theirs. */
export const EVERYONE = 'everyone';
/** Those whose turns have arranged for a later prompt, which could pose as a task's notification. */
export const SCHEDULERS = 'schedulers';

export const agentKey = (id: string): string => `agent:${id}`;
export const turnKey = (promptId = ''): string => `turn:${promptId}`;
/** A subagent's calls take the `prompt_id` of whichever turn is running, so it is bound by its own id. */
export const keyOf = ({ agent_id, prompt_id }: { agent_id?: string; prompt_id?: string }): string =>
  agent_id ? agentKey(agent_id) : turnKey(prompt_id);

export type Authors = {
  find(sessionId: string, key: string): Authorship | undefined;
  /** As `find`, with everyone as the authors of an unknown key. */
  of(sessionId: string, key: string): Authorship;
  /** Adds to an authorship. Authors are never taken away, so rights can only shrink. */
  join(sessionId: string, key: string, more: Authorship): void;
  /** Adds to the authorship of every subagent. */
  joinAgents(sessionId: string, more: Authorship): void;
  /** Whether the person's words may reach Claude in this session, as things stand now. */
  mayWrite(sessionId: string, person: Person): boolean;
  /** As `mayWrite`, but throws the 403. */
  requireWriter(sessionId: string, person: Person): void;
  /** The rights that it has at this moment. */
  roleOf(sessionId: string, authorship: Authorship): Role;
};

const Row = bodyRow(Authorship);
const KeyRow = z.object({ key: z.string() });

type Needs = Base & { rights: Rights; walls: Walls; records: Records };

export function createAuthors(needs: Needs): Authors {
  const { db, rights, records } = needs;
  const find: Authors['find'] = (sessionId, key) =>
    db.get(Row, 'SELECT body FROM authorships WHERE session_id = ? AND key = ?', sessionId, key);

  function join(sessionId: string, key: string, more: Authorship): void {
    const known = find(sessionId, key);
    const people = [...(known?.authors ?? []), ...more.authors];
    const joined: Authorship = {
      authors: [...new Map(people.map(({ id, name }) => [id, { id, name }])).values()],
      atDesk: more.atDesk && (known?.atDesk ?? true),
      warning: known?.warning ?? more.warning,
      parent: more.parent ?? known?.parent,
    };
    db.run('INSERT OR REPLACE INTO authorships VALUES (?, ?, ?)', sessionId, key, JSON.stringify(joined));
  }

  const mayWrite: Authors['mayWrite'] = (sessionId, person) => mayWriteIn(needs, person, records.get(sessionId).cwd);

  return {
    find,
    mayWrite,
    requireWriter(sessionId, person) {
      rights.require(person, 'message');
      requireWriterIn(needs, person, records.get(sessionId).cwd);
    },
    of: (sessionId, key) =>
      find(sessionId, key) ?? { authors: find(sessionId, EVERYONE)?.authors ?? [], atDesk: false },
    join,
    joinAgents(sessionId, more) {
      const sql = "SELECT key FROM authorships WHERE session_id = ? AND key GLOB 'agent:*'";
      for (const { key } of db.all(KeyRow, sql, sessionId)) join(sessionId, key, more);
    },
    roleOf: (sessionId, { authors }) =>
      leastOf(authors.map((author) => (mayWrite(sessionId, author) ? rights.roleOf(author) : NOBODY))),
  };
}
