import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, until } from '../harness/world.ts';
import { test } from './linked.ts';

test('each way in which a link fails is named, with its fix, and doctor checks the link', async ({
  world,
  addRemote,
}) => {
  const devbox = await addRemote('devbox');
  const { world: there, network } = devbox;
  await world.start();
  async function refusal(...more: string[]): Promise<string> {
    const { code, stderr } = await devbox.tryLink(...more);
    expect([code, (await world.api().get('/api/machines')).machines]).toEqual([1, []]);
    return stderr;
  }
  function standIn(source: string): string[] {
    const file = there.write(`${there.root}/other-aipager`, `#!/bin/sh\n${source}\n`);
    fs.chmodSync(file, 0o755);
    return ['--command', file];
  }

  network.know('none');
  expect(await refusal()).toMatch(/host key of .* is not known yet\. Run `ssh /);
  network.know('other');
  expect(await refusal()).toMatch(/host key of .* has changed.*ssh-keygen -R/);
  network.know('right');
  network.authorize(null);
  expect(await refusal()).toMatch(/wants a password.*ssh-copy-id/);
  network.authorize();
  fs.renameSync(`${there.bin}/aipager`, `${there.root}/aipager`);
  expect(await refusal()).toMatch(/`aipager` was not found on .*--command/);
  expect(await refusal(...standIn(`echo "error: unknown command '$1'" >&2; exit 2`))).toMatch(
    /too old a version.*aipager update/,
  );
  const later = 'aipager-link {"speaks":9,"oldest":8,"version":"9.0.0"}';
  expect(await refusal(...standIn(`echo '${later}'; cat`))).toMatch(/and 9\.0\.0 are too far apart.*aipager update/);
  const command = ['--command', `${there.node} ${there.program}`];
  expect(await refusal(...command)).toMatch(/aipager is not running there/);
  for (const words of [
    ['a b', 'host'],
    ['box', '--', '-oProxyCommand=id'],
  ])
    expect((await world.cli('machines', 'add', ...words)).code).toBe(2);

  await there.start();
  expect((await devbox.tryLink(...command)).code).toBe(0);
  const linkProcess = () => String(execFileSync('pgrep', ['-o', '-x', '-P', String(world.daemon().pid), 'ssh']));
  const first = linkProcess();
  expect((await devbox.tryLink(...command)).stderr).toContain('devbox is already linked');
  expect((await world.cli('machines', 'add', 'twin', network.destination, ...command)).stderr).toContain(
    'already linked, as devbox',
  );
  expect((await world.cli('machines', 'ls')).stdout).toMatch(/devbox +Online/);
  expect((await world.cli('doctor')).stdout).toMatch(/Link devbox.*Online.*round trip takes \d+ ms/);
  expect(linkProcess(), 'the link outlasts a refused second name').toBe(first);

  network.know('other');
  network.reset();
  await until('the problem', async () => (await devbox.state()).linkProblem?.includes('has changed'));
  expect(await world.cli('doctor')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/Link devbox.*has changed/),
  });

  // Its name is not given to another installation unasked, and removing it says what is left to do.
  network.know('right');
  await there.stop();
  fs.rmSync(`${there.paths.stateDir}/machine-id`);
  await there.start();
  expect((await devbox.tryLink(...command)).stderr).toContain('not the aipager that was linked as devbox');
  expect((await world.cli('machines', 'remove', 'devbox')).stdout).toContain('Run `aipager leave` there');
});
