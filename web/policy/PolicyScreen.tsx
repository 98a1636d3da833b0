import { type ReactElement, useState } from 'react';
import type { PolicyView } from '../../server/contract/policy.ts';
import { useMe } from '../api/live.ts';
import { useResource } from '../api/resource.ts';
import { GrantList } from '../grants/GrantList.tsx';
import { baseName, Choices, Literal, Loaded, markBidi, Row, Screen, Section, Sheet, shortPath } from '../kit/index.ts';
import { MachineChoice, OnChosenMachine } from '../machines/MachineChoice.tsx';
import { Findings, Suggestions } from './Advice.tsx';
import { PolicyCheck } from './PolicyCheck.tsx';
import { PresetOffer } from './PresetOffer.tsx';
import { Rules } from './Rules.tsx';
import { Sandbox } from './Sandbox.tsx';

/** The daemon announces an edit by hand only in projects that have a live session. */
const POLL_MS = 5000;

export default function PolicyScreen(): ReactElement {
  return (
    <OnChosenMachine>
      <Policy />
    </OnChosenMachine>
  );
}

function Policy(): ReactElement {
  const [workspace, setWorkspace] = useState<string>();
  const policy = useResource('GET /api/policy', { query: { workspace } }, { keepPrevious: true, pollMs: POLL_MS });
  return (
    <Screen title="Policy">
      <MachineChoice />
      <Loaded resource={policy}>
        {(view) => (
          <>
            <Project view={view} onChoose={setWorkspace} />
            <Posture view={view} />
            <PresetOffer view={view} />
            <Findings view={view} />
            <Suggestions view={view} />
            {view.workspace && <PolicyCheck key={view.workspace} view={view} workspace={view.workspace} />}
            <Rules view={view} />
            {view.workspace && <GrantList title="Folders and hosts allowed here" project={view.workspace} />}
            <Sandbox view={view} />
          </>
        )}
      </Loaded>
    </Screen>
  );
}

function Project({ view, onChoose }: { view: PolicyView; onChoose: (workspace: string) => void }): ReactElement {
  const { home } = useMe();
  const [open, setOpen] = useState(false);
  const { workspace, workspaces } = view;
  const label = (folder: string): { title: string; subtitle: ReactElement } => ({
    title: markBidi(baseName(folder)),
    subtitle: <Literal text={shortPath(folder, home)} />,
  });
  return (
    <>
      <Section>
        {workspace ? (
          <Row icon="folder" {...label(workspace)} onClick={workspaces.length > 1 ? () => setOpen(true) : undefined} />
        ) : (
          <Row icon="folder" title="No project yet" subtitle="Start a session to see its rules and to try commands." />
        )}
      </Section>
      {open && (
        <Sheet title="Project" onClose={() => setOpen(false)}>
          <Section>
            <Choices
              label="Project"
              choices={workspaces.map((folder) => ({ value: folder, ...label(folder) }))}
              value={workspace}
              onChange={(folder) => {
                onChoose(folder);
                setOpen(false);
              }}
            />
          </Section>
        </Sheet>
      )}
    </>
  );
}

function Posture({ view: { posture, preset, sandbox } }: { view: PolicyView }): ReactElement {
  return (
    <Section
      title="In a new session"
      footer={`From the ${preset} preset and config.yaml. Each session can have its own autonomy.`}
    >
      <Row icon="check" tone="success" title="Runs unasked" subtitle={posture.runs} />
      <Row icon="bell" tone="warning" title="Asks first" subtitle={posture.asks} />
      <Row icon="blocked" tone="danger" title="Blocked" subtitle={markBidi(posture.blocked)} />
      {sandbox.state === 'on' ? (
        <Row
          icon="shield"
          tone="success"
          title="The sandbox works"
          subtitle="Commands write only in the project, and cannot read your credentials."
        />
      ) : (
        <Row
          icon="warning"
          tone="warning"
          title={sandbox.state === 'off' ? 'The sandbox is off' : 'The sandbox does not work'}
          subtitle={`${sandbox.detail} Without it, command checks are a filter and not a boundary.`}
        />
      )}
      {sandbox.warnings.map((warning) => (
        <Row key={warning} icon="warning" tone="warning" title="The sandbox is loosened" subtitle={markBidi(warning)} />
      ))}
    </Section>
  );
}
