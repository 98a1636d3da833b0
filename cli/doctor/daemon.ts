import { version } from '../../package.json' with { type: 'json' };
import { readToken } from '../../server/config/token.ts';
import { tunnelMode } from '../../server/config/tunnel-mode.ts';
import { openService } from '../../server/service/service.ts';
import { probe } from '../../server/tunnel/probe.ts';
import { callDaemon } from '../daemon.ts';
import { type CheckContext, type Finding, failed, note, ok } from './check.ts';

export async function daemon(context: CheckContext): Promise<Finding> {
  if (!context.daemon && context.damage) return failed('aipager is not running. Mend the database first.');
  // Asked again for the refusal, which tells a stopped daemon from a frozen one.
  const running = context.daemon ?? (await callDaemon('GET /control/status'));
  const notes = [
    ...running.problems,
    ...(running.version === version ? [] : [`${running.version} runs and ${version} is installed. Restart aipager.`]),
    ...(running.estop ? ['The e-stop is engaged. Lift it with `aipager estop resume`.'] : []),
  ];
  return notes.length > 0 ? note(notes.join('\n')) : ok(`${version}, on 127.0.0.1:${running.port}`);
}

export async function service({ paths }: CheckContext): Promise<Finding> {
  const { installed, pid, caveat } = await openService(paths).status();
  if (!installed) return note('Nothing starts aipager after a reboot. Run `aipager service install`.');
  if (!pid) return note('It is installed and stopped. Run `aipager service start`.');
  return caveat ? note(caveat) : ok('It starts again by itself after a crash or a reboot.');
}

export async function address({ paths, config, daemon }: CheckContext): Promise<Finding> {
  if (tunnelMode(config.miniapp, readToken(paths) !== null) === 'none')
    return note('Your phone cannot open the app. Run `aipager miniapp enable`.');
  if (!daemon) return note('Not checked until aipager runs.');
  const { mode, phase, url, detail } = (await callDaemon('GET /api/system')).tunnel;
  if (!url) return phase === 'failed' ? failed(detail) : note(`${detail} Run \`aipager doctor\` again shortly.`);
  const problem = await probe(url, process.env);
  if (!problem) return ok(`${url} answers.`);
  const unreachable = `${url} does not answer from this machine (${problem}).`;
  if (mode === 'cloudflare') return failed(`${unreachable} Restart aipager for a new address.`);
  // A machine often cannot reach its own proxy or resolve its own tailnet name, though the phone can.
  return note(`${unreachable} Try it on the phone. ${detail}`);
}
