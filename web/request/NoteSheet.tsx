import type { ReactElement } from 'react';
import { isOutsideId } from '../../server/contract/outside-id.ts';
import { api } from '../api/client.ts';
import { useWhyNot } from '../api/live.ts';
import { copyText, Sheet, TextArea, toast, useDraft } from '../kit/index.ts';
import { type SheetProps, sendAnswer } from './answering.ts';
import { useJustChanged } from './tap-guard.ts';
import { wordingOf } from './wording.ts';

/** Denies with a note. Once the request is over, the note can still go to Claude as a message. */
export function NoteSheet({ card, words = '', isOver, outcome, onClose }: SheetProps): ReactElement {
  const { note: title = 'Your answer', deny } = wordingOf(card);
  const [note, setNote] = useDraft(`note.${card.id}`, words);
  const cannotMessage =
    useWhyNot('message', 'send messages') ??
    (isOutsideId(card.sessionId) ? 'Nothing can be typed into a session outside aipager.' : null);
  const justChanged = useJustChanged(isOver);
  const text = note.trim();

  function finish(): void {
    setNote(words);
    onClose();
  }
  const sendNote = (): Promise<void> => sendAnswer(card, { decision: 'deny', message: text || undefined }).then(finish);
  async function sendMessage(): Promise<void> {
    await api('POST /api/sessions/:id/messages', { params: { id: card.sessionId }, body: { text, key: card.id } });
    toast(`Queued for ${card.sessionName}`);
    finish();
  }

  const whyNot =
    cannotMessage ?? ((justChanged && 'This request has just closed.') || (!text && 'Write something first.'));
  return (
    <Sheet
      title={title}
      onClose={onClose}
      secondary={isOver && { label: 'Copy', onClick: () => copyText(note) }}
      submit={
        isOver ? { label: 'Send as a message', whyNot, onClick: sendMessage } : { label: deny, onClick: sendNote }
      }
    >
      {outcome}
      <TextArea
        label="Note to Claude"
        placeholder="What should it do instead?"
        hint={isOver && 'Claude has not seen this.'}
        autoFocus
        rows={3}
        maxLength={10_000}
        value={note}
        onChange={setNote}
      />
    </Sheet>
  );
}
