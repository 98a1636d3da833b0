import fs from 'node:fs';
import path from 'node:path';
import { orNull } from '../../server/contract/errors.ts';
import type { World } from '../harness/start-world.ts';
import { type Ledger, messageMarks } from './ledger.ts';

/** Claude Code, as process `claude`, has started or has taken a prompt into a turn. */
export type Heard = { session: string; at: number; claude: number; prompt?: string; turn?: string };

const hookFile = (world: World) => path.join(world.root, 'heard.jsonl');

/** Hooks of the user's own, which write down every start of Claude Code and every prompt that it takes. */
export function witnessClaude(world: World): void {
  const command = `printf '[%s,%s,%s]\\n' "$(date +%s%3N)" "$PPID" "$(cat)" >> '${hookFile(world)}'`;
  const hook = [{ hooks: [{ type: 'command', command }] }];
  const hooks = { SessionStart: hook, UserPromptSubmit: hook };
  world.write(path.join(world.home, '.claude/settings.json'), JSON.stringify({ hooks }));
}

/** A hook whose Claude Code was killed under it has written no event. */
export function heardFrom(world: World): Heard[] {
  const lines = fs.readFileSync(hookFile(world), { encoding: 'utf8', flag: 'a+' }).split('\n');
  return lines
    .map((line) => orNull(() => JSON.parse(line)))
    .filter(Boolean)
    .map(([at, claude, { cwd, prompt, prompt_id: turn }]) => ({
      session: path.basename(cwd),
      at,
      claude,
      prompt,
      turn,
    }));
}

/** The turn in which Claude Code's own transcripts say that each message was given to the model. */
export function readIn(world: World): [mark: string, turn: string][] {
  const folder = path.join(world.home, '.claude/projects');
  // A hub may have run no session of its own.
  if (!fs.existsSync(folder)) return [];
  const files = fs
    .readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => /^[^/]+\/[^/]+\.jsonl$/.test(file));
  return files.flatMap((file) => {
    let turn = '';
    return fs
      .readFileSync(path.join(folder, file), 'utf8')
      .split('\n')
      .flatMap((line) => {
        const { type, promptId, message, attachment } = orNull(() => JSON.parse(line)) ?? {};
        turn = promptId ?? turn;
        const words =
          type === 'user' ? message.content : attachment?.type === 'queued_command' ? attachment.prompt : '';
        return messageMarks(JSON.stringify(words)).map((mark): [string, string] => [mark, turn]);
      });
  });
}

const blocksOf = ({ content }) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content);

/** The words that began the running turn. What Claude Code adds by itself is in a reminder. */
const promptOf = (messages): string =>
  messages
    .filter(({ role }) => role === 'user')
    .flatMap(blocksOf)
    .findLast(({ type, text }) => type === 'text' && !/^\s*<system-reminder>(?![\s\S]*<task-notification>)/.test(text))
    ?.text ?? '';

/** The model notes which messages it has read, and which requests it has refused. */
export function witnessModel(world: World, ledger: Ledger): void {
  world.model.watch(({ tools, messages }, refusal) => {
    // The stand-in keeps every request, and each holds a whole conversation.
    world.model.requests.length = 0;
    const sent = messageMarks(JSON.stringify(messages)).map((mark) => ledger.messages.get(mark));
    // A subagent's conversation has no message, and Claude Code's own errands have no tools.
    if (!tools?.length || sent.length === 0) return;
    const [{ session }] = sent;
    const [task] = messageMarks(promptOf(messages));
    ledger.modelRequests.push({ session, at: Date.now(), task, refusal });
    if (refusal) ledger.trace(`${session}: the model refuses ${task ?? 'a turn'}: ${refusal}`);
    else for (const message of sent) message.reachedModel = true;
  });
}
