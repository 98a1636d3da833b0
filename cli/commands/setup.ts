import { type Command, Option } from 'commander';
import { httpsUrl } from '../arguments.ts';
import { UsageError } from '../output.ts';
import type { SetupOptions } from '../setup/options.ts';

const TOKEN_IN_ARGUMENT =
  'setup takes no token as an argument, where other users and your shell history can read it. ' +
  'Type it when asked, or use --token-stdin, --token-file or AIPAGER_BOT_TOKEN.';

export function define(program: Command): void {
  program
    .command('setup')
    .description('connect your Telegram bot and pair your account')
    .option('--non-interactive', 'ask nothing; the default when there is no terminal')
    .addOption(new Option('--token-stdin', 'read the bot token from standard input').conflicts('tokenFile'))
    .option('--token-file <file>', 'read the bot token from a file')
    .option('--owner <id>', 'make this numeric Telegram id an owner, in place of pairing by link')
    .option('--name <name>', 'what to call that owner')
    .addOption(new Option('--url <url>', 'your own https address for the app').argParser(httpsUrl).conflicts('tunnel'))
    .option('--no-tunnel', 'open no public address')
    .option('--starter-rules', 'add the starter rules for every project')
    .option('--shell', 'make plain `claude` start under aipager, in your login shell')
    .option('--no-shell', 'do not offer that')
    .option('--start', 'start aipager in the background, and wait for the pairing')
    .option('--service', 'as --start, and install the service')
    .option('--test', 'as --start, and wait for a test request to be answered')
    // Declared, because commander would print an unknown option together with its value.
    .addOption(new Option('--token [value]').hideHelp())
    .allowExcessArguments()
    .action(async (options: SetupOptions & { token?: unknown }, { args }: Command) => {
      if (options.token !== undefined || args.length > 0) throw new UsageError(TOKEN_IN_ARGUMENT);
      await (await import('../setup/setup.ts')).setUp(options);
      await (await import('../doctor/projects.ts')).warnOfUnreadableProjects();
    });
}
