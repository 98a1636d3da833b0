import path from 'node:path';
import type { Command } from 'commander';
import { Group } from '../../server/contract/people.ts';
import { splitPlace } from '../../server/contract/places.ts';
import { parseArguments } from '../arguments.ts';
import { callDaemon } from '../daemon.ts';
import { viaDaemonOrOffline } from '../daemon-or-offline.ts';
import { say, show, table } from '../output.ts';

const ID = "the group's id, such as -1001234567890; /help in the group tells it";

export function define(program: Command): void {
  const groups = program.command('groups').description('Telegram groups and the projects linked to them');
  groups.command('ls').description('list the allowed groups').option('--json', 'print JSON').action(list);
  groups
    .command('link')
    .description('allow a group, or replace its projects')
    .argument('<id>', ID)
    .argument('<folders...>', 'the projects that it may see')
    .option('--name <name>', 'what to call it')
    .action(link);
  groups.command('unlink').description('stop serving a group').argument('<id>', ID).action(unlink);
}

async function list(options: { json?: boolean }): Promise<void> {
  const { groups } = await viaDaemonOrOffline(callDaemon('GET /api/people'), ({ people, actor }) =>
    people.roster(actor),
  );
  const rows = groups.map(({ id, name, projects }) => [String(id), name ?? '', projects.join(', ')]);
  show(options, { groups }, () =>
    rows.length > 0 ? table([['ID', 'NAME', 'PROJECTS'], ...rows]) : ['No groups. Add one with `aipager groups link`.'],
  );
}

async function link(id: string, folders: string[], { name }: { name?: string }): Promise<void> {
  const projects = folders.map((folder) => (splitPlace(folder).machine ? folder : path.resolve(folder)));
  const body = parseArguments(Group, { id: Number(id), name, projects });
  await viaDaemonOrOffline(callDaemon('POST /api/groups', { body }), ({ people, actor }) =>
    people.groups.link(actor, body),
  );
  say(`Everyone in group ${body.id} can now read the requests and answers of ${body.projects.join(', ')}.`);
}

async function unlink(typedId: string): Promise<void> {
  const { id } = parseArguments(Group.pick({ id: true }), { id: Number(typedId) });
  await viaDaemonOrOffline(callDaemon('DELETE /api/groups/:id', { params: { id: String(id) } }), ({ people, actor }) =>
    people.groups.unlink(actor, id),
  );
  say(`Unlinked group ${id}.`);
}
