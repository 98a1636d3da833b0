import { useState } from 'react';
import { LIMITS } from '../../server/contract/limits.ts';
import { api } from '../api/client.ts';
import { useDraft } from '../kit/index.ts';

type Attachment = { id: string; name: string };

type Draft = {
  text: string;
  attachments: Attachment[];
  /** New with each edit and kept otherwise, so that sending again after a lost reply delivers once. */
  key: string;
};

const EMPTY: Draft = { text: '', attachments: [], key: '' };

export type MessageDraft = Draft & {
  uploading: boolean;
  write: (text: string) => void;
  /** Adds a paragraph after what is there. */
  append: (text: string) => void;
  attach: (files: File[]) => Promise<void>;
  detach: (id: string) => void;
  /** Removes what was just sent, and keeps anything added while it was on its way. */
  sent: () => void;
};

function refuseTooMuch(files: File[], attached: number): void {
  const large = files.find(({ size }) => size > LIMITS.uploadBytes);
  if (large) throw new Error(`${large.name} is larger than the limit of ${LIMITS.uploadBytes / 2 ** 20} MB.`);
  if (attached + files.length > LIMITS.attachmentsPerMessage) {
    throw new Error(`A message can carry at most ${LIMITS.attachmentsPerMessage} files.`);
  }
}

export function useMessageDraft(sessionId: string): MessageDraft {
  const [draft, setDraft] = useDraft(`message.${sessionId}`, EMPTY);
  const [uploads, setUploads] = useState(0);

  function edit(change: (last: Draft) => Partial<Draft>): void {
    setDraft((last) => {
      const next = { ...last, ...change(last), key: crypto.randomUUID() };
      return next.text || next.attachments.length > 0 ? next : EMPTY;
    });
  }

  return {
    ...draft,
    uploading: uploads > 0,
    write: (text) => edit(() => ({ text })),
    append: (more) => edit(({ text }) => ({ text: text ? `${text}\n\n${more}` : more })),
    async attach(files): Promise<void> {
      refuseTooMuch(files, draft.attachments.length);
      setUploads((count) => count + 1);
      try {
        for (const file of files) {
          const stored = await api('POST /api/sessions/:id/attachments', {
            params: { id: sessionId },
            query: { name: file.name },
            body: file,
          });
          edit(({ attachments }) => ({ attachments: [...attachments, stored] }));
        }
      } finally {
        setUploads((count) => count - 1);
      }
    },
    detach: (id) => edit(({ attachments }) => ({ attachments: attachments.filter((file) => file.id !== id) })),
    sent: () =>
      edit(({ text, attachments }) => ({
        text: text.startsWith(draft.text) ? text.slice(draft.text.length) : text,
        attachments: attachments.filter(({ id }) => !draft.attachments.some((file) => file.id === id)),
      })),
  };
}
