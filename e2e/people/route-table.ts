import { randomUUID } from 'node:crypto';
import { GUEST } from './team.ts';

export const ROLES = ['viewer', 'developer', 'admin', 'owner'] as const;
export type RoleName = (typeof ROLES)[number];

/** An owner's live and ended sessions, and an answered request and a delivered message of the live one. */
export type Scene = { project: string; live: string; ended: string; request: string; message: string };

export type RouteRow = {
  /** The lowest role that may. */
  least: RoleName;
  /** What those who may get, where the row aims at something absent or settled so as to change nothing. */
  gives?: number;
  /** What an admin gets who is bound to another folder, where that differs. */
  outsider?: 403 | 404;
  /** For the path's parameters, in order. The first defaults to the live session. */
  ids?: (string | number)[];
  query?: string;
  body?: unknown;
};

const REFUSED = { gives: 409, body: {} };
const ABSENT = { gives: 404, ids: [4242] };

/** Every route of the API, in the order in which they are tried. */
export function routeTable({ project, live, ended, request, message }: Scene): Record<string, RouteRow> {
  const scoped = (least: RoleName, more: Partial<RouteRow> = {}): RouteRow => ({ least, outsider: 403, ...more });
  return {
    'GET /api/me': { least: 'viewer' },
    'GET /api/machines': { least: 'viewer' },
    'GET /api/sessions': { least: 'viewer' },
    'GET /api/ended-sessions': { least: 'viewer' },
    'GET /api/session-names': { least: 'viewer', query: 'stem=live' },
    'POST /api/sessions': scoped('developer', { gives: 409, body: { name: 'live', cwd: project } }),
    'GET /api/sessions/:id': scoped('viewer'),
    'PATCH /api/sessions/:id': scoped('admin', { body: { name: 'live' } }),
    'DELETE /api/sessions/:id': scoped('admin', { ids: [ended] }),
    // The ended session has the live one's name.
    'POST /api/sessions/:id/restart': scoped('admin', { gives: 409, ids: [ended] }),
    'POST /api/sessions/:id/stop': scoped('developer'),
    'GET /api/sessions/:id/events': scoped('viewer'),
    'POST /api/sessions/:id/messages': scoped('developer', { body: { text: 'Hello' } }),
    'DELETE /api/sessions/:id/messages/:messageId': scoped('admin', { gives: 409, ids: [live, message] }),
    'POST /api/sessions/:id/messages/:messageId/retry': scoped('admin', { ids: [live, message] }),
    'POST /api/sessions/:id/messages/:messageId/restore': scoped('admin', { ids: [live, message] }),
    'POST /api/sessions/:id/turns/:turnId/retry': scoped('developer', { gives: 404, ids: [live, 'none'] }),
    'POST /api/sessions/:id/seen': scoped('developer', { body: { at: 0 } }),
    'GET /api/sessions/:id/tasks': scoped('viewer'),
    'POST /api/sessions/:id/tasks/:taskId/stop': scoped('developer', { gives: 404, ids: [live, 'none'] }),
    'GET /api/sessions/:id/commands': scoped('developer'),
    'POST /api/sessions/:id/commands': scoped('admin', { gives: 409, ids: [ended], body: { command: '/init' } }),
    'POST /api/sessions/:id/attachments': scoped('developer', { query: 'name=a.txt', body: Buffer.from('a') }),
    'GET /api/sessions/:id/terminal': scoped('viewer'),
    'POST /api/sessions/:id/terminal': scoped('owner', { gives: 409, ids: [ended], body: { key: 'left' } }),
    'GET /api/projects': { least: 'developer' },
    'GET /api/folders': scoped('admin', { query: `path=${project}` }),
    'GET /api/conversations': { least: 'admin' },
    'GET /api/conversations/:id': { least: 'admin', ...ABSENT },
    'GET /api/outside': { least: 'owner' },
    'GET /api/outside/:conversationId/events': { least: 'owner', gives: 404, ids: [randomUUID()] },
    'POST /api/drafts': { least: 'viewer', body: { name: 'note', value: '1' } },
    'GET /api/search': { least: 'viewer', query: 'q=note' },
    'GET /api/recap': { least: 'viewer', query: 'since=0' },

    'GET /api/approvals': { least: 'viewer' },
    'GET /api/approvals/:id': scoped('viewer', { ids: [request] }),
    'POST /api/approvals/:id': scoped('developer', { gives: 409, ids: [request], body: { decision: 'allow' } }),
    'POST /api/approvals/test': { least: 'admin' },

    'GET /api/sessions/:id/changes': scoped('viewer'),
    'GET /api/sessions/:id/changes/diff': scoped('viewer', { query: 'path=note.txt' }),
    'GET /api/sessions/:id/changes/lines': scoped('viewer', { query: 'path=note.txt' }),
    'GET /api/sessions/:id/changes/picture': scoped('viewer', { gives: 400, query: 'path=note.txt&side=new' }),
    'POST /api/sessions/:id/review': scoped('developer', { body: { comments: [], summary: 'Fine' } }),
    'POST /api/sessions/:id/reverts': scoped('developer', { gives: 404, ids: [ended], body: { turn: 'none' } }),
    'DELETE /api/sessions/:id/reverts/:revertId': scoped('developer', { gives: 409, ids: [ended, 'none'] }),
    'POST /api/sessions/:id/reviewed': scoped('viewer', { body: { files: [] } }),
    'GET /api/sessions/:id/reverts': scoped('viewer'),
    'GET /api/sessions/:id/reverts/preview': scoped('viewer'),

    'GET /api/sessions/:id/files': scoped('viewer'),
    'GET /api/sessions/:id/files/find': scoped('viewer'),
    'GET /api/sessions/:id/files/search': scoped('viewer', { query: 'q=note' }),
    'GET /api/sessions/:id/file': scoped('viewer', { query: 'path=note.txt' }),
    'GET /api/sessions/:id/file/picture': scoped('viewer', { gives: 400, query: 'path=note.txt' }),
    'POST /api/sessions/:id/file/download': scoped('viewer', { body: { path: 'note.txt' } }),
    'POST /api/sessions/:id/file/send': scoped('viewer', { gives: 404, body: { path: 'none.txt' } }),
    'GET /api/sessions/:id/pictures/:pictureId': scoped('viewer', { gives: 404, ids: [live, 'none'] }),
    'GET /api/sessions/:id/servers': scoped('viewer'),
    'POST /api/sessions/:id/previews': scoped('developer', { gives: 404, body: { port: 1 } }),
    'DELETE /api/sessions/:id/previews': scoped('viewer'),

    'GET /api/sessions/:id/branch': scoped('viewer'),
    'GET /api/sessions/:id/branch/work': scoped('viewer'),
    'DELETE /api/sessions/:id/branch/work': scoped('admin'),
    'POST /api/sessions/:id/branch/work/fix': scoped('developer', { ...REFUSED, ids: [ended] }),
    'POST /api/sessions/:id/commit': scoped('admin', {
      gives: 409,
      body: { message: 'Note', files: [{ path: 'note.txt', version: 'older' }] },
    }),
    'POST /api/sessions/:id/push': scoped('admin', { gives: 409, body: { branch: 'main', head: '0', url: '' } }),
    'POST /api/sessions/:id/update': scoped('admin', REFUSED),
    'DELETE /api/sessions/:id/update': scoped('admin', { gives: 409 }),
    'POST /api/sessions/:id/update/resolve': scoped('developer', REFUSED),
    'POST /api/sessions/:id/merge': scoped('admin', REFUSED),
    'GET /api/sessions/:id/pull-request': scoped('viewer'),
    'POST /api/sessions/:id/pull-request': scoped('admin', { gives: 409, body: { title: 'Note' } }),
    'POST /api/sessions/:id/pull-request/drafts': scoped('developer', REFUSED),
    'GET /api/sessions/:id/pull-request/drafts/:messageId': scoped('viewer', { gives: 404, ids: [live, 'none'] }),
    'POST /api/sessions/:id/pull-request/fix': scoped('developer', REFUSED),
    'POST /api/sessions/:id/pull-request/merge': scoped('admin', { gives: 409, body: { head: '0' } }),
    'POST /api/sessions/:id/worktree/setup': scoped('admin', { gives: 409 }),
    'GET /api/sessions/:id/worktree/removal': scoped('viewer', { gives: 409 }),
    'DELETE /api/sessions/:id/worktree': scoped('admin', { gives: 409 }),
    'GET /api/worktrees/offer': scoped('developer', { query: `project=${project}` }),
    'POST /api/worktrees/setup': scoped('admin', { body: { project, command: '' } }),

    'GET /api/policy': scoped('viewer', { outsider: 404, query: `workspace=${project}` }),
    'POST /api/policy/check': scoped('viewer', {
      outsider: 404,
      body: { workspace: project, tool: 'Bash', input: { command: 'ls' } },
    }),
    'POST /api/policy/rules': scoped('admin', { outsider: 404, body: { workspace: project, scope: 'local' } }),
    'POST /api/policy/preset': { least: 'owner', body: { preset: 'laptop' } },
    'POST /api/policy/sandbox': { least: 'owner', body: { domain: 'example.com', allowed: false } },
    'GET /api/grants': { least: 'viewer' },
    'POST /api/sessions/:id/grants': scoped('admin', { body: { grant: { host: 'example.com' }, scope: 'session' } }),
    'DELETE /api/grants/:id': { least: 'admin', ...ABSENT },

    'GET /api/usage': { least: 'viewer' },
    'PATCH /api/usage/caps': scoped('admin', { body: { dailyUsd: 0 } }),
    'POST /api/sessions/:id/limit/retry': scoped('developer', { gives: 409 }),
    'DELETE /api/sessions/:id/limit/work': scoped('developer', { gives: 409 }),

    'GET /api/people': { least: 'admin' },
    'POST /api/people': scoped('admin', { gives: 409, body: { id: GUEST.id, role: 'viewer' } }),
    'PATCH /api/people/:id': scoped('admin', { ...ABSENT, body: { role: 'viewer' } }),
    'DELETE /api/people/:id': { least: 'admin', ...ABSENT },
    'POST /api/invitations': scoped('admin', { body: { role: 'viewer' } }),
    'DELETE /api/invitations/:id': { least: 'admin', ...ABSENT },
    'POST /api/groups': scoped('admin', { body: { id: -100, projects: [project] } }),
    'DELETE /api/groups/:id': { least: 'admin', ...ABSENT },
    'GET /api/devices': { least: 'viewer' },
    // While pairing is off, a device is paired only for whoever may turn it on.
    'POST /api/devices': { least: 'owner', body: { key: randomUUID(), name: 'Phone' } },
    'POST /api/devices/confirm': { least: 'viewer', gives: 409, body: { code: 'none' } },
    'PATCH /api/devices/:id': { least: 'viewer', ...ABSENT, body: { name: 'Work phone' } },
    'DELETE /api/devices/:id': { least: 'viewer', ...ABSENT },
    'DELETE /api/links': { least: 'owner' },

    'GET /api/estop': { least: 'viewer' },
    'POST /api/estop': { least: 'developer' },
    'POST /api/estop/resume': { least: 'admin' },
    'GET /api/security': { least: 'viewer' },
    'PATCH /api/security': { least: 'owner', body: { receipts: false } },
    'POST /api/otp/confirm': { least: 'owner', gives: 409, body: { code: '0' } },
    'POST /api/otp/enroll': { least: 'owner' },
    'GET /api/audit': scoped('admin'),
    'GET /api/audit/verify': scoped('admin'),

    'GET /api/system': { least: 'viewer' },
    'PATCH /api/system/notifications': { least: 'admin', body: { answers: false } },
    'GET /api/updates': { least: 'admin' },
    'POST /api/updates/check': { least: 'admin' },
    // A checkout has no source to update from.
    'POST /api/updates': { least: 'admin', gives: 409, body: { program: 'aipager' } },
  };
}
