import { checkClaude, checkLogin, findCurl } from '../../server/claude/program.ts';
import { writePrivate } from '../../server/config/private-file.ts';
import type { Edit, Settings } from '../../server/config/settings.ts';
import { readToken } from '../../server/config/token.ts';
import { tunnelMode } from '../../server/config/tunnel-mode.ts';
import { NewMember } from '../../server/contract/people.ts';
import { parseArguments } from '../arguments.ts';
import { startInBackground } from '../background.ts';
import { callDaemon, ifRunning } from '../daemon.ts';
import { openOffline } from '../offline.ts';
import { printError, UsageError } from '../output.ts';
import { installService, offerService } from '../service-install.ts';
import { requireLoginShell } from '../shell/install.ts';
import { waitForTunnel } from '../wait-for-tunnel.ts';
import { offerAutonomy } from './autonomy.ts';
import type { SetupOptions } from './options.ts';
import { firstOwner, showInvitation, waitForOwner } from './owner-invitation.ts';
import { offerProjects } from './projects.ts';
import { openPrompter, type Prompter } from './prompter.ts';
import { offerShell } from './shell.ts';
import { addStarterRules } from './starter-rules.ts';
import { sendTestRequest } from './test-request.ts';
import { findBot } from './token.ts';

const PUBLIC_ADDRESS = [
  'Your phone needs an address to reach the app on this computer. aipager can',
  "get a free one from Cloudflare, by downloading Cloudflare's program for it.",
  'Strangers who find it see an empty page; Cloudflare can read the traffic.',
  'Without one you have only the chat. `aipager miniapp` changes this later.',
];

/** Nothing is written until Claude Code and the token have been checked. It is safe to run again. */
export async function setUp(options: SetupOptions): Promise<void> {
  const owner =
    options.owner !== undefined &&
    parseArguments(NewMember, { id: Number(options.owner), name: options.name, role: 'owner' });
  if (options.name !== undefined && !owner) throw new UsageError('--name goes with --owner.');
  if (options.shell) requireLoginShell();
  const { paths, settings, rights, people, actor } = openOffline();
  const isTerminal = process.stdin.isTTY && process.stdout.isTTY;
  const prompter = openPrompter(Boolean(isTerminal) && !options.nonInteractive && !options.tokenStdin);

  const claude = await checkClaude(settings.get(), process.env);
  await checkLogin(claude.path, process.env);
  findCurl(process.env);
  prompter.done(`Claude Code ${claude.version} is installed and logged in.`);

  const bot = await findBot(options, prompter, paths, settings.get().telegram.api_root);
  // The address is settled first: with a token, a running daemon may open the tunnel at once.
  settings.edit(...(await addressEdits(settings, prompter, options)));
  const isNewBot = readToken(paths, {}) !== bot.token || !firstOwner({ settings, rights });
  writePrivate(paths.tokenFile, `${bot.token}\n`);
  people.setBotName(bot.username);
  prompter.done(`Your bot is @${bot.username}.`);
  if (readToken(paths) !== bot.token) prompter.warn('AIPAGER_BOT_TOKEN holds another token, which wins. Unset it.');
  if (owner && rights.member(owner.id)) people.setRole(actor, owner.id, owner.role);
  else if (owner) people.add(actor, owner);
  await offerProjects(settings, paths, prompter);
  await offerAutonomy(settings, prompter);
  if (options.starterRules) await addStarterRules(settings, prompter);
  await offerShell(paths, prompter, options.shell);

  // The service comes first: it restarts the daemon, and a quick tunnel's address would change with that.
  if (options.service) prompter.done((await installService()).join(' '));
  const isService = options.service || (prompter.isInteractive && (await offerService()));
  const isRunning = (await ifRunning(callDaemon('POST /control/reload'))) !== null;
  const needsDaemon = prompter.isInteractive || options.start || options.service || options.test;
  if (needsDaemon && !isRunning) await startInBackground();

  const existingOwner = firstOwner({ settings, rights });
  const startHint = `If the chat is new to them, they press Start at https://t.me/${bot.username}`;
  if (existingOwner) prompter.done(`${existingOwner.name} is the owner. ${startHint}`);
  const expiresAt = existingOwner ? null : showInvitation({ people, actor }, prompter);
  if (!needsDaemon)
    return prompter.end(isRunning ? 'The running aipager uses these settings now.' : 'Now run `aipager start`.');
  if (expiresAt) {
    const { name, id } = await waitForOwner({ settings, rights }, prompter, expiresAt);
    prompter.done(`Paired with ${name} (Telegram id ${id}).`);
  }
  await finish(settings, prompter, { isService, sendsTest: options.test || (prompter.isInteractive && isNewBot) });
}

async function addressEdits(settings: Settings, prompter: Prompter, { url, tunnel }: SetupOptions): Promise<Edit[]> {
  const set = (key: string, value: unknown): Edit => ({ set: ['miniapp', key], value });
  if (url) return [set('url', url), set('enabled', true)];
  if (!tunnel) return [set('url', undefined), set('tunnel', 'none')];
  if (tunnelMode(settings.get().miniapp, true) !== 'cloudflare') return [];
  prompter.tell(...PUBLIC_ADDRESS);
  return (await prompter.confirm('Open a public address?', true)) ? [] : [set('tunnel', 'none')];
}

async function finish(
  settings: Settings,
  prompter: Prompter,
  { isService, sendsTest }: { isService: boolean; sendsTest: boolean },
): Promise<void> {
  if (sendsTest) await sendTestRequest(prompter);
  const tunnel = tunnelMode(settings.get().miniapp, true) === 'none' ? null : await waitForTunnel();
  const url = tunnel?.url;
  if (url) prompter.done(`The app is at ${url}, behind the Open button in your chat.`);
  else if (tunnel) printError(tunnel.detail);
  if (!isService)
    prompter.tell(
      'aipager runs in the background until `aipager stop` or a reboot.',
      '`aipager service install` keeps it running.',
    );
  prompter.tell(
    '`aipager outside on` also brings the requests of sessions outside aipager, as in an editor, to your phone.',
  );
  prompter.end(
    `Start a session ${url ? 'in the app, ' : ''}with /new in the chat, or here with \`aipager session NAME\`.`,
  );
}
