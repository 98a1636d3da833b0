import * as z from 'zod';
import { FolderGrant, HostGrant } from '../contract/grants.ts';
import { Destination, MachineName, RemoteCommand } from '../contract/machines.ts';
import { MACHINE_NAME } from '../contract/places.ts';
import { Capability, Level } from '../contract/rights.ts';

const list = (about: string) => z.array(z.string().min(1)).default([]).describe(about);
/** A relative folder would mean one thing to the daemon and another to the CLI. */
const folders = z.array(z.string().regex(/^(\/|~$|~\/)/, 'expected a full path, starting with / or ~/'));
/** A folder on a linked machine is compared as text, so it has no `~`. */
const places = z.array(
  z
    .string()
    .regex(
      new RegExp(`^(/|~$|~/|${MACHINE_NAME}:/)`, 'i'),
      'expected a full path, starting with / or ~/, or with MACHINE:/ on a linked machine',
    ),
);
const flag = (value: boolean, about: string) => z.boolean().default(value).describe(about);
const amount = (value: number, about: string) => z.number().min(0).default(value).describe(about);
const section = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.preprocess((value) => value ?? {}, z.strictObject(shape));
const webUrl = z.url({ protocol: /^https?$/, error: 'expected an http:// or https:// address' });

export const BUILT_IN_ROLES = ['owner', 'admin', 'developer', 'viewer'] as const;
export const GATED_ACTIONS = ['shell', 'browser', 'file_write'] as const;

const Member = z.strictObject({
  id: z.int().positive(),
  name: z.string().optional(),
  role: z.string().toLowerCase(),
});

const Group = z.strictObject({
  id: z.int(),
  name: z.string().optional(),
  projects: places.default([]).describe('Folders linked to it.'),
});

const RoleSettings = section({
  extends: z.enum(BUILT_IN_ROLES).optional(),
  capabilities: z.array(Capability).optional(),
  max_level: Level.optional(),
  deny: list('Extra deny rules for its turns.'),
  ask: list('Extra ask rules for its turns.'),
  folders: places.optional(),
  approve_own: z.boolean().optional().describe('False: someone else must allow the requests of its turns.'),
});

/** The one source of the settings' types, defaults and reference. Defaults are those of the `laptop` preset. */
export const Config = z.strictObject({
  version: z.literal(1).default(1).describe('The format of this file.'),
  preset: z
    .enum(['laptop', 'unattended', 'production', 'yolo'])
    .default('laptop')
    .describe('Defaults for `autonomy` and `security`.'),
  telegram: section({
    api_root: webUrl.default('https://api.telegram.org').describe('The Bot API server.'),
    allowed_users: z
      .array(Member)
      .default([])
      .describe('People, as `{ id, name, role }`. An empty list admits nobody.'),
    allowed_chats: z
      .array(z.union([z.int().transform((id): z.infer<typeof Group> => ({ id, projects: [] })), Group]))
      .default([])
      .describe('Groups, as `{ id, projects }`. A group gets only the projects linked to it.'),
  }),
  notifications: section({
    answers: flag(true, "Send each turn's final answer to the chat."),
    hold_seconds: amount(30, 'How long a request waits while you are looking at its session.'),
    escalate_minutes: amount(5, 'A request unanswered for this long goes to everyone who may approve it.'),
  }),
  voice: section({
    url: webUrl.optional().describe("A transcription endpoint in OpenAI's format. Unset: voice notes are refused."),
    model: z.string().min(1).default('whisper-1').describe('The model that it is asked for.'),
    key: z
      .string()
      .trim()
      .regex(/^[!-~]*$/, 'expected a key with no spaces')
      .optional()
      .describe('Its API key, if it needs one.'),
  }),
  miniapp: section({
    enabled: flag(true, 'False: no tunnel and no menu button; the local link still works.'),
    port: z.int().min(1).max(65535).default(8765).describe('The port on 127.0.0.1.'),
    url: z
      .url({ protocol: /^https$/, error: 'expected an https:// address' })
      .optional()
      .describe('Your own public address. When set, no tunnel is managed.'),
    preview_url: webUrl
      .optional()
      .describe('Your own address for previews, on another host or port than `url`. It forwards to `preview_port`.'),
    preview_port: z
      .int()
      .min(1)
      .max(65535)
      .optional()
      .describe('With `preview_url`: its port on 127.0.0.1. Unset: `port` + 1.'),
    preview_idle_minutes: z
      .number()
      .positive()
      .default(30)
      .describe('A preview that gets no request for this long closes.'),
    tunnel: z.enum(['cloudflare', 'tailscale', 'none']).optional().describe('Unset: `cloudflare` once there is a bot.'),
    allowed_ips: list('Addresses or CIDR ranges that may use the API. Empty: any.'),
    trusted_ip_header: z
      .string()
      .optional()
      .describe("With `url`: the header in which your proxy puts the client's address."),
    cloudflared: section({
      mirror: webUrl.optional().describe('Replaces the GitHub releases address.'),
      version: z
        .string()
        .regex(/^\d[\w.-]*$/)
        .optional()
        .describe('A release other than the pinned one; needs `sha256`.'),
      sha256: z
        .string()
        .toLowerCase()
        .regex(/^[0-9a-f]{64}$/, 'expected 64 hexadecimal digits')
        .optional()
        .describe("The SHA-256 of that release's download for this platform."),
      connect_seconds: z.number().positive().default(30).describe('How long one protocol gets to connect.'),
      dns_seconds: amount(20, 'How long to wait before the first lookup of a new hostname.'),
    }),
  }),
  claude: section({
    path: z.string().min(1).default('claude').describe('The Claude Code program.'),
    skill_shell: flag(false, 'Let skills run their inline shell commands, which no hook sees.'),
  }),
  projects: folders.default([]).describe('Folders offered for new sessions; developers get only these.'),
  worktrees: section({
    setup: z
      .array(z.strictObject({ project: folders.element, command: z.string().min(1) }))
      .default([])
      .describe("What runs in the sandbox of a project's new worktree, as `{ project, command }`."),
  }),
  pull_requests: section({
    poll_seconds: amount(
      60,
      'How often an open pull request is looked at while its checks run. 0: only when you open it.',
    ),
  }),
  history: section({
    retention_days: amount(90, 'Timelines older than this are deleted. 0 keeps them.'),
    backups: z.int().min(0).default(4).describe('How many backups of the database are kept. 0: none.'),
    backup_hours: z.number().positive().default(6).describe('The time between two backups.'),
  }),
  usage: section({
    session_cap_usd: amount(0, 'Above 0: ask whether to go on once a session has cost this many dollars.'),
    daily_cap_usd: amount(0, 'Above 0: the same for all sessions together, each day.'),
  }),
  updates: section({
    source: z
      .string()
      .min(1)
      .optional()
      .describe('Where aipager updates from: a git URL, a tarball or a package name.'),
  }),
  autonomy: section({
    level: Level.default('supervised').describe('The default autonomy level; a session may set its own.'),
    workspace_only: flag(true, 'Deny paths outside the workspace and the allowed roots.'),
    block_outside_paths: flag(true, 'False: under `workspace_only`, such paths ask instead of being denied.'),
    allowed_roots: list('Further folders that count as the workspace.'),
    readable_roots: list('Further folders or files that may be read, but not written.'),
    read_toolchains: flag(false, 'Toolchains, dependency sources, system headers and system facts may be read.'),
    grants: z
      .array(
        z.union([FolderGrant.extend({ project: folders.element }), HostGrant.extend({ project: folders.element })]),
      )
      .default([])
      .describe('What one project may also use, as `{ project, folder, write }` or `{ project, host }`.'),
    forbidden_paths: list('Paths that no call may use, added to the built-in list.'),
    allowed_commands: list('If not empty, only these programs run.'),
    forbidden_commands: list('Programs or command prefixes, added to the built-in list.'),
    block_high_risk_commands: flag(true, 'False: high-risk commands ask instead of being denied.'),
    confirm_irreversible: flag(false, 'Commands that no snapshot can undo always ask.'),
    non_cli_excluded_tools: list('Tools denied in turns that were not typed at the desk.'),
    auto_allow_sandboxed: flag(false, 'Workspace edits and sandboxed medium-risk commands run unasked.'),
    approval_timeout_minutes: amount(0, 'Above 0: deny a request left unanswered for this long.'),
  }),
  permissions: section({
    deny: list("Calls that never run, as rules in Claude Code's syntax, for every project."),
    ask: list('Calls that always ask.'),
    allow: list('Calls that run unasked.'),
  }),
  security: section({
    sandbox: section({
      mode: z.enum(['auto', 'required', 'off']).default('auto').describe('`auto` uses the sandbox where it works.'),
      allowed_domains: list('Hosts that sandboxed commands may reach.'),
      package_registries: flag(true, 'Also allow the hosts that your package managers use.'),
      readable_files: list(
        'Files of a project, such as `.env`, that programs may load although a Read rule denies them.',
      ),
      allow_escape: flag(true, 'Let Claude ask to run a command outside the sandbox.'),
      escapes: z
        .array(
          z.strictObject({ project: z.string().min(1), prefix: z.string().min(1), checked: z.boolean().optional() }),
        )
        .default([])
        .describe(
          'Commands that may always leave the sandbox, as `{ project, prefix }`. Always on a request adds `checked: true`: each call is checked first.',
        ),
    }),
    receipts: section({ enabled: flag(false, 'Sign each successful call.') }),
    audit: section({
      enabled: flag(false, 'Keep the hash-chained log.'),
      retention_days: amount(0, 'Entries older than this are deleted. 0 keeps them.'),
    }),
    otp: section({
      enabled: flag(false, 'Ask for a one-time code before gated actions.'),
      gated_actions: z
        .array(z.string().min(1))
        .default([...GATED_ACTIONS])
        .describe('`shell`, `browser`, `file_write`, or any rule.'),
      grace_minutes: amount(0, "How long a code covers that person's turns in that session."),
    }),
    estop: section({ enabled: flag(false, 'Resuming needs a one-time code. Stopping always works.') }),
    injection_guard: section({
      action: z
        .enum(['off', 'warn', 'ask', 'block'])
        .default('warn')
        .describe('What happens when a prompt injection is suspected.'),
    }),
    leak_detection: section({
      enabled: flag(true, 'Redact credentials in everything that is sent to a phone.'),
      sensitivity: z.number().min(0).max(1).default(0.7).describe('A higher value redacts more.'),
      high_entropy_tokens: flag(true, 'Also redact random-looking tokens of no known family.'),
    }),
    device_pairing: section({ enabled: flag(false, 'A new device gets nothing until it is confirmed.') }),
  }),
  machines: z
    .array(
      z.strictObject({ name: MachineName, destination: Destination.optional(), command: RemoteCommand.optional() }),
    )
    .default([])
    .describe('On a hub: its machines, as `{ name, destination, command }`. One with no destination has joined it.'),
  hub: section({
    max_role: z
      .string()
      .toLowerCase()
      .default('owner')
      .describe('On a linked machine: the most that anyone may do through its hub.'),
    projects: folders.default([]).describe('If not empty, the hub sees and starts sessions only in these folders.'),
    destination: Destination.optional().describe('Set by `aipager join`: the hub that this machine dials.'),
    name: MachineName.optional().describe('The name that it asks for there. Unset: its host name.'),
    command: RemoteCommand.optional().describe('How the shell there starts aipager. Unset: `aipager`.'),
  }),
  links: section({
    silence_seconds: z
      .number()
      .min(1)
      .max(600)
      .default(15)
      .describe('A link that carries nothing for this long counts as down.'),
  }),
  roles: z.record(z.string(), RoleSettings).default({}).describe('Adds or changes roles.'),
});
export type Config = z.infer<typeof Config>;

/** The `autonomy` settings of the `unattended` preset. */
export const UNATTENDED = {
  auto_allow_sandboxed: true,
  read_toolchains: true,
  block_outside_paths: false,
  block_high_risk_commands: false,
  confirm_irreversible: true,
} satisfies Partial<Config['autonomy']>;

/** What each preset changes from the defaults. A key in the file overrides its preset. */
export const PRESETS: Record<Config['preset'], Record<string, unknown>> = {
  laptop: {},
  unattended: { autonomy: UNATTENDED },
  production: {
    security: {
      sandbox: { mode: 'required', allow_escape: false, package_registries: false },
      receipts: { enabled: true },
      audit: { enabled: true },
      otp: { enabled: true, grace_minutes: 15 },
      estop: { enabled: true },
      injection_guard: { action: 'ask' },
      device_pairing: { enabled: true },
    },
  },
  yolo: { autonomy: { level: 'full' } },
};
