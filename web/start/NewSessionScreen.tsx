import { type ReactElement, useEffect, useState } from 'react';
import type { Choices } from '../../server/contract/choices.ts';
import { messageOf, Refusal } from '../../server/contract/errors.ts';
import type { Conversation } from '../../server/contract/sessions.ts';
import { api } from '../api/client.ts';
import { receive, useLive, useMe, useWhyNot } from '../api/live.ts';
import { useResource } from '../api/resource.ts';
import {
  Banner,
  Button,
  confirm,
  Loaded,
  navigate,
  Row,
  Screen,
  Section,
  Segmented,
  TextArea,
  TextField,
  useBack,
  useDraft,
} from '../kit/index.ts';
import { MachineChoice, OnChosenMachine, useLinkedName } from '../machines/MachineChoice.tsx';
import { offeringTakeOver } from '../outside/take-over.ts';
import { type Autonomy, AutonomySheet, autonomyLabel } from '../session/AutonomySheet.tsx';
import { ModelSheet, modelLabel } from '../session/ModelSheet.tsx';
import { TextWithCode } from '../settings/TextWithCode.tsx';
import { haptic } from '../telegram/telegram.ts';
import { EffortSheet, effortLabel, PlanSheet, planLabel } from './ChoiceSheets.tsx';
import { ConversationRow, Conversations } from './Conversations.tsx';
import { stemOf, uniqueName } from './name.ts';
import { Projects } from './Projects.tsx';
import { conversationToResume } from './to-resume.ts';
import { WorktreeChoice, type WorktreeWish } from './WorktreeChoice.tsx';

/** `machine` is the one that `cwd` is on. `key` lasts from an attempt until the next edit, so that trying again after a lost reply starts one session. */
type Form = Partial<Autonomy & WorktreeWish> &
  Choices & { cwd?: string; machine?: string; name: string; prompt: string; key?: string };

const BLANK: Form = { name: '', prompt: '' };

export default function NewSessionScreen(): ReactElement {
  return (
    <OnChosenMachine>
      <NewSession />
    </OnChosenMachine>
  );
}

function NewSession(): ReactElement {
  const machine = useLinkedName();
  const [chosen, setChosen] = useState<Conversation | null>(conversationToResume.get);
  useEffect(() => conversationToResume.set(null), []);
  const [tab, setTab] = useState<'fresh' | 'resume'>(chosen ? 'resume' : 'fresh');
  const [sheet, setSheet] = useState<'model' | 'effort' | 'plan' | 'autonomy' | null>(null);
  const [error, setError] = useState<string | null>(null);
  // The first project is preselected, so a cached list could start the session in another folder.
  const projectList = useResource('GET /api/projects', undefined, { freshOnly: true });
  const takenNames = useLive((state) => state.sessions).flatMap((one) => (one.machine === machine ? one.name : []));
  const { defaults } = useMe();
  const cannotStart = useWhyNot('start', 'start sessions');

  const conversation = tab === 'resume' ? chosen : null;
  // Each conversation has a form of its own, so that no autonomy or message carries over from another.
  const endedSession = conversation?.session;
  const blank = { ...BLANK, ...endedSession };
  const [draft, setForm] = useDraft<Form>(conversation ? `resume.${conversation.id}` : 'new-session', blank);
  const form = { ...blank, ...draft };
  const { model = 'default', effort = 'default', planFirst } = form;
  const choosing = tab === 'resume' && !chosen;
  const cwd =
    conversation?.cwd ?? (form.machine === machine ? form.cwd : undefined) ?? projectList.data?.projects[0]?.path;
  const earlier = useResource('GET /api/session-names', { query: { stem: stemOf(cwd ?? '') } }, { isWanted: !!cwd });
  const suggestedName = cwd ? uniqueName(cwd, [...takenNames, ...(earlier.data?.names ?? [])]) : '';
  const autonomy = { level: form.level ?? defaults.level, autoAllow: form.autoAllow ?? defaults.autoAllow };
  const offered = useResource(
    'GET /api/worktrees/offer',
    { query: { project: cwd ?? '' } },
    { freshOnly: true, isWanted: !!cwd && tab === 'fresh' },
  );
  const offer = tab === 'fresh' && offered.data?.bases.length ? offered.data : null;
  const worktree = offer !== null && (form.worktree ?? offer.isInUse);
  const base = offer?.bases.find((name) => name === form.base) ?? offer?.bases[0] ?? '';
  const isOfferLoading = tab === 'fresh' && !offered.data && !offered.error;
  useBack(() => setChosen(null), conversation !== null);

  function edit(change: Partial<Form>): void {
    setError(null);
    setForm((last) => ({ ...last, key: undefined, ...change }));
  }

  async function start(folder: string, key = form.key ?? crypto.randomUUID(), skipHooks?: boolean): Promise<void> {
    edit({ key });
    const body = {
      cwd: folder,
      machine,
      name: form.name.trim() || suggestedName,
      prompt: form.prompt.trim() || undefined,
      model: model === 'default' && !endedSession?.model ? undefined : model,
      effort: effort === 'default' && !endedSession?.effort ? undefined : effort,
      planFirst,
      level: form.level,
      autoAllow: form.autoAllow,
      resume: conversation?.id,
      ...(worktree && { worktree, base, skipHooks }),
      key: key + (conversation?.id ?? ''),
    };
    const session = await offeringTakeOver((how) => api('POST /api/sessions', { body: { ...body, ...how } }));
    if (!session) return;
    haptic('success');
    setForm(blank);
    receive({ type: 'session', session });
    navigate(`session/${session.id}`, { replace: true });
  }

  async function startOrAsk(folder: string): Promise<void> {
    try {
      await start(folder);
    } catch (failure) {
      if (!(failure instanceof Refusal) || failure.code !== 'no_sandbox') throw failure;
      const text = <TextWithCode text={failure.message} />;
      if (await confirm({ title: 'Start without it?', text, action: 'Skip and start', danger: true }))
        await start(folder, undefined, true);
    }
  }

  return (
    <Screen
      title="New session"
      toolbar={
        <Segmented
          label="How to begin"
          value={tab}
          onChange={setTab}
          options={[
            { value: 'fresh', label: 'Start fresh' },
            { value: 'resume', label: 'Resume earlier' },
          ]}
        />
      }
      footer={
        !choosing && (
          <>
            {error && <Banner tone="danger">{error}</Banner>}
            <Button
              kind="primary"
              whyNot={
                cannotStart ??
                (cwd ? isOfferLoading && 'Looking at the folder. Try again in a moment.' : 'Choose a folder first.')
              }
              onClick={() => cwd && startOrAsk(cwd).catch((failure) => setError(messageOf(failure)))}
            >
              {conversation ? 'Resume conversation' : 'Start session'}
            </Button>
          </>
        )
      }
    >
      <MachineChoice />
      {choosing ? (
        <Conversations onChoose={setChosen} />
      ) : (
        <Loaded resource={projectList}>
          {(known) => (
            <>
              {conversation ? (
                <Section title="Conversation">
                  <ConversationRow conversation={conversation} onClick={() => setChosen(null)} />
                </Section>
              ) : (
                <Projects
                  {...known}
                  value={cwd}
                  onChange={(path) => edit({ cwd: path, machine, worktree: undefined, base: undefined })}
                />
              )}
              <Section padded>
                <TextArea
                  label="First message"
                  placeholder="What should Claude do? Optional."
                  rows={3}
                  value={form.prompt}
                  onChange={(prompt) => edit({ prompt })}
                />
                <TextField
                  label="Name"
                  placeholder={suggestedName}
                  maxLength={64}
                  value={form.name}
                  onChange={(name) => edit({ name })}
                />
              </Section>
              {offer && cwd && (
                <WorktreeChoice {...{ offer, worktree, base }} project={cwd} onChange={edit} reload={offered.reload} />
              )}
              <Section>
                <Row icon="spark" title="Model" value={modelLabel(model)} onClick={() => setSheet('model')} />
                <Row icon="bolt" title="Effort" value={effortLabel(effort)} onClick={() => setSheet('effort')} />
                <Row icon="list" title="Plan first" value={planLabel(planFirst)} onClick={() => setSheet('plan')} />
                <Row
                  icon="shield"
                  title="Autonomy"
                  value={autonomyLabel(autonomy)}
                  onClick={() => setSheet('autonomy')}
                />
              </Section>
            </>
          )}
        </Loaded>
      )}
      {sheet === 'model' && (
        <ModelSheet current={model} onChoose={(one) => edit({ model: one.model })} onClose={() => setSheet(null)} />
      )}
      {sheet === 'effort' && (
        <EffortSheet value={effort} onChange={(level) => edit({ effort: level })} onClose={() => setSheet(null)} />
      )}
      {sheet === 'plan' && (
        <PlanSheet
          value={planFirst}
          hasDefault={endedSession?.planFirst === undefined}
          onChange={(on) => edit({ planFirst: on })}
          onClose={() => setSheet(null)}
        />
      )}
      {sheet === 'autonomy' && <AutonomySheet value={autonomy} onChange={edit} onClose={() => setSheet(null)} />}
    </Screen>
  );
}
