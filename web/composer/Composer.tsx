import { type KeyboardEvent, type ReactElement, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { messageOf } from '../../server/contract/errors.ts';
import type { Session } from '../../server/contract/sessions.ts';
import { api } from '../api/client.ts';
import { useCan, useMe, useWhyNot } from '../api/live.ts';
import { useResource } from '../api/resource.ts';
import { Icon, IconButton, Literal, Spinner, TapGuard, TextArea, toast, useAction } from '../kit/index.ts';
import { isClaudeBusy } from '../session/actions.ts';
import { haptic } from '../telegram/telegram.ts';
import { Commands, commandNameIn } from './Commands.tsx';
import { useMessageDraft } from './message-draft.ts';
import { usePathCompletion } from './Paths.tsx';
import { SendChoices, type Timing } from './SendChoices.tsx';
import './composer.css';

type Props = { session: Session; onSent: () => void };

export function Composer(props: Props): ReactElement {
  return useCan('message') ? (
    <Editor {...props} />
  ) : (
    <p className="composer-hint hint small">Your role can follow this session but not write to it.</p>
  );
}

/** Enter sends where there is a real keyboard; on a phone it is the only way to a new line. */
function isSendKey({ key, shiftKey, nativeEvent }: KeyboardEvent): boolean {
  return key === 'Enter' && !shiftKey && !nativeEvent.isComposing && matchMedia('(pointer: fine)').matches;
}

function Editor({ session, onSent }: Props): ReactElement {
  const params = { id: session.id };
  const draft = useMessageDraft(session.id);
  const { text, attachments, key, uploading } = draft;
  const commands = useResource('GET /api/sessions/:id/commands', { params });
  const box = useRef<HTMLDivElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const [caret, setCaret] = useState(0);
  const cannotAttach = useWhyNot('message');
  const offline = useWhyNot('message', 'send messages', true);
  const empty = !text.trim() && attachments.length === 0;
  const typed = attachments.length === 0 ? commandNameIn(text) : null;
  const me = useMe();
  const isCommand = typed !== null && (commands.data?.commands.some(({ name }) => name === typed) ?? true);
  const steers = !isCommand && Boolean(session.turn?.steerableBy.includes(me.id));
  // Into someone else's turn the daemon queues it, and then says why.
  const usual = session.turn ? 'steer' : 'after';
  const whyNot = offline ?? (uploading ? 'Wait for the upload to finish.' : empty && 'Write a message first.');

  async function send(timing: Timing): Promise<void> {
    const interrupt = timing === 'interrupt';
    const loaded = commands.isStale ? undefined : commands.data;
    const known = typed ? (loaded ?? (await api('GET /api/sessions/:id/commands', { params }))).commands : [];
    if (known.some(({ name }) => name === typed)) {
      await api('POST /api/sessions/:id/commands', { params, body: { command: text.trim(), key, interrupt } });
    } else {
      const body = { text, key, interrupt, steer: timing === 'steer', attachments: attachments.map(({ id }) => id) };
      await api('POST /api/sessions/:id/messages', { params, body });
    }
    haptic('select');
    draft.sent();
    onSent();
  }
  const byKey = useAction({ whyNot, onClick: () => send(usual) });

  function attach(files: FileList | null): void {
    draft.attach([...(files ?? [])]).catch((error) => toast(messageOf(error), { failed: true }));
  }

  function begin(start: string, at = start.length): void {
    flushSync(() => draft.write(start));
    const area = box.current?.querySelector('textarea');
    area?.focus();
    area?.setSelectionRange(at, at);
    setCaret(at);
  }
  const paths = usePathCompletion({ sessionId: session.id, text, caret, onComplete: begin });

  return (
    <>
      {commands.data && <Commands text={text} commands={commands.data.commands} onChoose={begin} />}
      {paths.list}
      {(attachments.length > 0 || uploading) && (
        <ul className="plain-list attachments" aria-label="Attachments">
          {attachments.map(({ id, name }) => (
            <li className="one-line" key={id}>
              <Icon name="file" size={16} />
              <Literal className="clip" text={name} />
              <TapGuard>
                <IconButton icon="close" label={`Remove ${name}`} kind="quiet" onClick={() => draft.detach(id)} />
              </TapGuard>
            </li>
          ))}
          {uploading && (
            <li className="one-line">
              <Spinner /> Uploading…
            </li>
          )}
        </ul>
      )}
      {isClaudeBusy(session) && !session.offlineSince && !empty && (
        <SendChoices {...{ session, steers, whyNot, send }} />
      )}
      <div className="one-line composer">
        <div className="grow composer-box" ref={box}>
          <IconButton
            icon="attach"
            label="Attach a photo or file"
            kind="quiet"
            whyNot={cannotAttach}
            onClick={() => picker.current?.click()}
          />
          <TextArea
            label="Message"
            hideLabel
            placeholder="Message"
            rows={1}
            value={text}
            onChange={draft.write}
            onInput={({ currentTarget }) => setCaret(currentTarget.selectionStart)}
            onSelect={({ currentTarget }) => setCaret(currentTarget.selectionStart)}
            onPaste={({ clipboardData }) => clipboardData.files.length > 0 && attach(clipboardData.files)}
            onKeyDown={(event) => {
              const isTaken = paths.takesKey(event);
              if (isTaken || isSendKey(event)) event.preventDefault();
              if (!isTaken && isSendKey(event)) byKey.run();
            }}
          />
          {!text && <IconButton icon="slash" label="Slash commands" kind="quiet" onClick={() => begin('/')} />}
        </div>
        <IconButton icon="send" label="Send" kind="primary" whyNot={whyNot} onClick={() => send(usual)} />
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            attach(target.files);
            target.value = '';
          }}
        />
      </div>
    </>
  );
}
