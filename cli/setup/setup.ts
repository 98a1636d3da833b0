import { checkClaude, checkLogin, findCurl } from '../../server/claude/program.ts';
import { writePrivate } from '../../server/config/private-file.ts';
import type { Edit } from '../../server/config/settings.ts';
import { readToken } from '../../server/config/token.ts';
import { tunnelMode } from '../../server/config/tunnel-mode.ts';
import { NewMember } from '../../server/contract/people.ts';
import { waitForAddress } from '../address.ts';
import { checked } from '../arguments.ts';
import { startInBackground } from '../background.ts';
import { callDaemon, ifRunning } from '../daemon.ts';
import { type Offline, openOffline } from '../offline.ts';
import { UsageError } from '../output.ts';
import { installService, offerService } from '../service-offer.ts';
import { offerAutonomy } from './autonomy.ts';
import { type Dialogue, openDialogue } from './dialogue.ts';
import type { SetupOptions } from './options.ts';
import { firstOwner, showInvitation, waitForOwner } from './pairing.ts';
import { tryRequest } from './test-request.ts';
import { findBot } from './token.ts';

const PUBLIC_ADDRESS = [
  'So that your phone can reach the app, aipager downloads cloudflared and',
  'opens a public address through a Cloudflare quick tunnel. Whoever finds it',
  "gets only the app's empty page: all else needs a member's Telegram sign-in.",
  '`aipager miniapp disable` closes it. The chat works without it.',
];

/** Nothing is written until Claude Code and the token have been checked. It is safe to run again. */
export async function setUp(options: SetupOptions): Promise<void> {
  const owner =
    options.owner !== undefined && checked(NewMember, { id: Number(options.owner), name: options.name, role: 'owner' });
  if (options.name !== undefined && !owner) throw new UsageError('--name goes with --owner.');
  const core = openOffline();
  const { paths, settings, people } = core;
  const isTerminal = process.stdin.isTTY && process.stdout.isTTY;
  const dialogue = openDialogue(Boolean(isTerminal) && !options.nonInteractive && !options.tokenStdin);

  const claude = await checkClaude(settings.get(), process.env);
  await checkLogin(claude.path, process.env);
  findCurl(process.env);
  dialogue.done(`Claude Code ${claude.version} is installed and logged in.`);

  const bot = await findBot(options, dialogue, paths, settings.get().telegram.api_root);
  // The address is settled first: with a token, a running daemon may open the tunnel at once.
  settings.edit(...(await addressEdits(core, dialogue, options)));
  writePrivate(paths.tokenFile, `${bot.token}\n`);
  people.setBotName(bot.username);
  dialogue.done(`Your bot is @${bot.username}.`);
  if (readToken(paths) !== bot.token) dialogue.warn('AIPAGER_BOT_TOKEN holds another token, which wins. Unset it.');
  if (owner) makeOwner(core, owner);
  await offerAutonomy(settings, dialogue);

  const isRunning = (await ifRunning(callDaemon('POST /control/reload'))) !== null;
  const goesOn = dialogue.isInteractive || options.start || options.service || options.test;
  if (goesOn && !isRunning) await startInBackground();

  const known = firstOwner(core);
  if (known)
    dialogue.done(
      `${known.name} is the owner. If the chat is new to them, they press Start at https://t.me/${bot.username}`,
    );
  const invitation = known ? null : showInvitation(core, dialogue);
  if (!goesOn)
    return dialogue.end(isRunning ? 'The running aipager uses these settings now.' : 'Now run `aipager start`.');
  if (invitation) {
    const { name, id } = await waitForOwner(core, dialogue, invitation);
    dialogue.done(`Paired with ${name} (Telegram id ${id}).`);
  }
  await finish(core, dialogue, options);
}

async function addressEdits({ settings }: Offline, dialogue: Dialogue, { url, tunnel }: SetupOptions): Promise<Edit[]> {
  const set = (key: string, value: unknown): Edit => ({ set: ['miniapp', key], value });
  if (url) return [set('url', url), set('enabled', true)];
  if (!tunnel) return [set('url', undefined), set('tunnel', 'none')];
  if (tunnelMode(settings.get().miniapp, true) !== 'cloudflare') return [];
  dialogue.tell(...PUBLIC_ADDRESS);
  return (await dialogue.confirm('Open a public address?', true)) ? [] : [set('tunnel', 'none')];
}

function makeOwner({ rights, people, actor }: Offline, owner: NewMember): void {
  if (rights.member(owner.id)) people.setRole(actor, owner.id, owner.role);
  else people.add(actor, owner);
}

/** The service comes first: it restarts the daemon, and a quick tunnel's address changes with that. */
async function finish({ settings }: Offline, dialogue: Dialogue, options: SetupOptions): Promise<void> {
  if (options.service) dialogue.done((await installService()).join(' '));
  const isService = options.service || (dialogue.isInteractive && (await offerService()));
  if (options.test || (await dialogue.confirm('Send a test request to your phone?', dialogue.isInteractive)))
    await tryRequest(dialogue);
  const url = tunnelMode(settings.get().miniapp, true) === 'none' ? null : await waitForAddress();
  if (url) dialogue.done(`The app is at ${url}, behind the Open button in your chat.`);
  if (!isService)
    dialogue.tell(
      'aipager runs in the background until `aipager stop` or a reboot.',
      '`aipager service install` keeps it running.',
    );
  dialogue.end(
    `Start a session ${url ? 'in the app, ' : ''}with /new in the chat, or here with \`aipager session NAME\`.`,
  );
}
