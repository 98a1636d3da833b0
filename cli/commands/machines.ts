import type { Command } from 'commander';
import { NewLink } from '../../server/contract/machines.ts';
import { parseArguments } from '../arguments.ts';
import { callDaemon } from '../daemon.ts';
import { say, show, table } from '../output.ts';

export function define(program: Command): void {
  const machines = program.command('machines').description('other machines, linked to this one over SSH');
  machines
    .command('add')
    .description("show another machine's sessions in this one's app and chat")
    .argument('<name>', 'what to call it')
    .argument('<destination>', 'user@host, ssh://user@host:port, or a Host from ~/.ssh/config')
    .option('--command <command>', 'how the shell there starts aipager, if it is not on its PATH')
    .action(add);
  machines.command('ls').description('list the links').option('--json', 'print JSON').action(list);
  machines.command('remove').description('unlink a machine; its sessions go on').argument('<name>').action(remove);
}

async function add(name: string, destination: string, { command }: { command?: string }): Promise<void> {
  const body = parseArguments(NewLink, { name, destination, command });
  await (await import('../desk.ts')).ensureDaemon();
  await callDaemon('POST /control/machines', { body });
  say(`Linked ${body.name}. Its sessions are in the app and the chat, and its own policy and sandbox decide there.`);
}

async function list(options: { json?: boolean }): Promise<void> {
  const [{ links = [] }, { machines }] = await Promise.all([
    callDaemon('GET /control/status'),
    callDaemon('GET /api/machines'),
  ]);
  const rows = links.map(({ name, detail }) => [name, detail]);
  show(options, { links, machines }, () =>
    rows.length > 0
      ? table([['NAME', 'LINK'], ...rows])
      : ['No links. Add one with `aipager machines add NAME DESTINATION`.'],
  );
}

async function remove(name: string): Promise<void> {
  const { dropped, wasOnline, isStopped } = await callDaemon('DELETE /control/machines/:name', { params: { name } });
  say(
    `Unlinked ${name}. Its sessions and their history stay there. If the link had an SSH key of its own, remove that too.`,
  );
  if (!wasOnline)
    say('It is offline and has not been told, so turns that were begun from here go on. Run `aipager leave` there.');
  if (isStopped) say('Its e-stop is engaged, and stays so until `aipager estop resume` there.');
  if (dropped > 0)
    say(
      `${dropped === 1 ? '1 message was' : `${dropped} messages were`} still waiting for it, and will not be sent. The chat has the text.`,
    );
}
