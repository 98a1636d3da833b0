import { type ReactElement, useState } from 'react';
import { whyHostIsBroad } from '../../server/contract/broad-hosts.ts';
import { useResource } from '../api/resource.ts';
import { Banner, CodeField, Sheet, TextField, toast } from '../kit/index.ts';
import { useApi } from '../machines/use-api.ts';

const HOST = {
  title: 'Allow a host',
  label: 'Host',
  placeholder: 'api.example.com',
  hint: 'Sandboxed commands in every project can then send data to it.',
  done: 'Allowed. Restart a running session to apply it.',
};
const ESCAPE = {
  title: 'Remember a command',
  label: 'Start of the command',
  placeholder: 'npm run dev',
  hint: 'It runs outside the sandbox unasked, and so does whatever Claude has written into its scripts.',
  done: 'Remembered for this project',
};

type Props = { escapeIn?: string | null; onClose: () => void };

/** Allows a host or, with `escapeIn`, lets a command leave the sandbox in that workspace. */
export function ExceptionSheet({ escapeIn, onClose }: Props): ReactElement {
  const api = useApi();
  const { title, done, ...field } = escapeIn ? ESCAPE : HOST;
  const needsCode = useResource('GET /api/security').data?.switches.otp;
  const [text, setText] = useState('');
  const [code, setCode] = useState('');
  const warning = !escapeIn && whyHostIsBroad(text);

  async function save(): Promise<void> {
    const exception = escapeIn ? { escape: { workspace: escapeIn, prefix: text } } : { domain: text };
    await api('POST /api/policy/sandbox', { body: { ...exception, allowed: true, code: code.trim() || undefined } });
    toast(done);
    onClose();
  }

  return (
    <Sheet
      title={title}
      onClose={onClose}
      submit={{
        label: warning ? 'Save anyway' : 'Save',
        whyNot: !text.trim() && 'Fill in the field first.',
        onClick: save,
      }}
    >
      <TextField mono {...field} value={text} onChange={setText} />
      {warning && <Banner tone="warning">{warning}</Banner>}
      {needsCode && <CodeField value={code} onChange={setCode} />}
    </Sheet>
  );
}
