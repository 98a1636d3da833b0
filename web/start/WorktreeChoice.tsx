import { type ReactElement, useState } from 'react';
import type { WorktreeOffer } from '../../server/contract/branches.ts';
import { useWhyNot } from '../api/live.ts';
import { Choices, Literal, Row, Section, Sheet, SwitchRow, TextArea } from '../kit/index.ts';
import { useApi } from '../machines/use-api.ts';

export type WorktreeWish = { worktree: boolean; base: string };

type Props = WorktreeWish & {
  project: string;
  offer: WorktreeOffer;
  onChange(change: Partial<WorktreeWish>): void;
  reload(): Promise<void>;
};

export function WorktreeChoice({ project, offer, worktree, base, onChange, reload }: Props): ReactElement {
  const [sheet, setSheet] = useState<'base' | 'setup' | null>(null);
  const close = (): void => setSheet(null);
  const cannotEdit = useWhyNot('rules', 'change the set-up command');
  return (
    <Section>
      <SwitchRow
        icon="branch"
        title="Own worktree"
        subtitle={offer.isInUse ? 'Another session works in this folder.' : 'A new branch, in a folder of its own.'}
        checked={worktree}
        onChange={(on) => onChange({ worktree: on })}
      />
      {worktree && (
        <>
          <Row
            icon="commit"
            title="Start from"
            value={<Literal className="clip" text={base} />}
            onClick={() => setSheet('base')}
          />
          <Row
            icon="terminal"
            title="Set-up command"
            subtitle={offer.setup && <Literal className="two-lines" text={offer.setup} />}
            value={offer.setup ? undefined : 'None'}
            whyNot={cannotEdit}
            onClick={() => setSheet('setup')}
          />
        </>
      )}
      {sheet === 'base' && (
        <Sheet title="Start from" onClose={close}>
          <Section footer="Uncommitted changes are not taken along.">
            <Choices
              label="Base branch"
              value={base}
              choices={offer.bases.map((name) => ({ value: name, title: <Literal text={name} /> }))}
              onChange={(name) => {
                onChange({ base: name });
                close();
              }}
            />
          </Section>
        </Sheet>
      )}
      {sheet === 'setup' && <SetupSheet project={project} current={offer.setup} onSaved={reload} onClose={close} />}
    </Section>
  );
}

type SetupProps = { project: string; current: string; onSaved(): Promise<void>; onClose(): void };

function SetupSheet({ project, current, onSaved, onClose }: SetupProps): ReactElement {
  const api = useApi();
  const [command, setCommand] = useState(current);
  const save = (): Promise<void> =>
    api('POST /api/worktrees/setup', { body: { project, command } }).then(onSaved).then(onClose);
  return (
    <Sheet title="Set-up command" onClose={onClose} submit={{ label: 'Save', onClick: save }}>
      <TextArea
        mono
        autoFocus
        label="Command"
        placeholder="npm ci"
        hint="Runs in the sandbox of each new worktree of this project, before the first message."
        value={command}
        onChange={setCommand}
      />
    </Sheet>
  );
}
