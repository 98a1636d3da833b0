import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { forEachChild, parse } from 'unbash';
import { stringify } from 'yaml';
import { resolveRoles } from '../../server/access/roles.ts';
import { createPolicyJudge } from '../../server/approvals/judge/policy.ts';
import { findPaths, makeFolders } from '../../server/config/paths.ts';
import { Config } from '../../server/config/schema.ts';
import { openSettings } from '../../server/config/settings.ts';
import { decide } from '../../server/policy/decide.ts';
import { locate, ROOT } from '../../server/policy/paths.ts';
import { preparePolicy } from '../../server/policy/prepare.ts';
import { STARTER_RULES } from '../../server/policy/starter.ts';
import { claudePathsOf } from '../../server/policy-files/claude-settings.ts';
import { disk, recordingDisk } from '../../server/policy-files/disk.ts';
import { createPolicies } from '../../server/policy-files/policies.ts';
import { confinementOf } from '../../server/sandbox/confinement.ts';
import { type Figure, timed } from './figure.ts';

/** Every different command of the policy's cases. */
const COMMANDS = [
  ...new Set(
    ['rules', 'verdicts']
      .flatMap((name) => fs.readFileSync(`server/approvals/judge/fixtures/${name}.jsonl`, 'utf8').trim().split('\n'))
      .flatMap((line) => JSON.parse(line).input.command ?? []),
  ),
];
const PROGRAMS = ['git', 'npm', 'npm run', 'docker', 'make', 'cargo', 'gh', 'kubectl'];

/** The starter, and then rules on the same programs that the commands use, on paths and on domains. */
function rulesOf(count: number) {
  const lists = structuredClone(STARTER_RULES);
  for (let at = Object.values(lists).flat().length; at < count; at++) {
    const kinds = [`Read(private${at}/**)`, `Edit(**/*.x${at})`, `WebFetch(domain:host${at}.example.com)`];
    lists[['deny', 'ask', 'allow'][at % 3]].push(kinds[at % 10] ?? `Bash(${PROGRAMS[at % 8]} task${at} *)`);
  }
  return lists;
}

const listed = new Map();
const listOnce = (folder) => listed.get(folder) ?? listed.set(folder, disk.list(folder)).get(folder);

/** The parser works out a word's parts and nested commands only when they are asked for. */
const visit = (node) => forEachChild(node, visit);

/** What the gate calls. For each call it checks the settings files, the policy's links and the session's sandbox. */
function gateEntry(home: string, workspace: string) {
  const env = { HOME: home };
  const paths = findPaths(env);
  makeFolders(paths);
  fs.writeFileSync(paths.configFile, stringify({ version: 1, permissions: rulesOf(200) }));
  const claude = claudePathsOf(env, home);
  for (const folder of [claude.folder, `${workspace}/.claude`]) {
    fs.mkdirSync(folder);
    fs.writeFileSync(`${folder}/settings.json`, '{}');
  }
  const settings = openSettings(paths);
  const policies = createPolicies({ paths, settings }, env);
  const judge = createPolicyJudge({ policies, sandbox: null });
  const place = { id: 'session', project: workspace, checkout: workspace, allow: [] };
  const confinement = confinementOf(policies.resolve({ ...place, claude }), true);
  const launchRecord = { claude, confinement, sandboxed: true };
  const session = { ...place, level: 'supervised', autoAllow: false, startedAtDesk: true, launchRecord } as const;
  const role = resolveRoles(settings.get(), home).get('owner');
  const turn = { role, typedAtDesk: true, estop: false, planning: false };
  return (command) => judge.decide({ tool: 'Bash', input: { command } }, { session, cwd: workspace }, turn);
}

/** The subjects take turns, and each counts with its fastest round. */
export default async function (): Promise<Figure[]> {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'decide-')));
  const workspace = `${home}/shop`;
  fs.mkdirSync(`${workspace}/src`, { recursive: true });
  for (const file of ['a.txt', 'README.md', 'src/a.ts']) fs.writeFileSync(`${workspace}/${file}`, '');
  const config = Config.parse({});

  function deciding(count: number, files = disk) {
    const sources = [{ name: 'rules', root: workspace, ...rulesOf(count) }];
    const none = { addedFolders: [], unsandboxed: [], alsoForbidden: [], scratch: [], library: [], unreadable: null };
    const policy = preparePolicy({
      ...none,
      config,
      home,
      project: workspace,
      workspace,
      checkouts: { main: workspace, own: workspace, ofSubagents: [] },
      sources,
      temp: '/tmp/x',
      fs: disk,
      caseless: false,
      own: [`${home}/.aipager`],
    });
    const turn = { role: resolveRoles(config, home).get('owner'), typedAtDesk: true, estop: false, planning: false };
    const context = {
      ...turn,
      policy,
      fs: files,
      // A line that reaches a remote also runs git, which is left out here.
      git: { remote: () => null, objection: () => null },
      cwd: locate(workspace, ROOT, disk),
      level: 'supervised',
      autoAllow: false,
      sandbox: 'on',
      stale: false,
      skipped: [],
    };
    return (command) => decide({ tool: 'Bash', input: { command } }, context);
  }

  const subjects = {
    parse: (command) => visit(parse(command)),
    disk: deciding(200),
    memory: deciding(200, { ...recordingDisk(), list: listOnce }),
    many: deciding(2000),
  };
  const entry = gateEntry(home, workspace);
  const layers = new Set(COMMANDS.map((command) => entry(command).layer));
  if (layers.has('error') || layers.size < 4) throw new Error(`The gate did not judge the commands: ${[...layers]}`);
  // A settings file is read whole for its first two seconds.
  await sleep(2100);
  const ofEntry = COMMANDS.map(() => Number.POSITIVE_INFINITY);
  const times = Object.fromEntries(Object.keys(subjects).map((name) => [name, []]));
  for (let round = 0; round < 400; round++) {
    for (const [name, subject] of Object.entries(subjects))
      times[name].push(await timed(() => COMMANDS.map((command) => subject(command))));
    // A round of the entry is too long to run undisturbed, so each command counts with its own fastest time.
    for (const [at, command] of round % 20 === 0 ? COMMANDS.entries() : [])
      ofEntry[at] = Math.min(ofEntry[at], await timed(() => entry(command)));
  }
  fs.rmSync(home, { recursive: true });
  const each = (name) => (Math.min(...times[name]) * 1000) / COMMANDS.length;
  const unit = 'µs a command';
  const parsing = { baseline: each('parse'), baselineName: 'parsing them', unit };
  return [
    {
      what: `The gate's entry with 200 rules, on disk, over ${COMMANDS.length} commands`,
      ours: (ofEntry.reduce((sum, ms) => sum + ms) * 1000) / COMMANDS.length,
      ...parsing,
      target: { atMost: 5 },
    },
    {
      what: 'decide() alone, file system in memory',
      ours: each('memory'),
      ...parsing,
    },
    { what: 'the same, with its look-ups on disk', ours: each('disk'), ...parsing },
    {
      what: 'decide() with 2,000 rules',
      ours: each('many'),
      baseline: each('disk'),
      baselineName: 'with 200',
      unit,
      target: { atMost: 10 },
    },
  ];
}
