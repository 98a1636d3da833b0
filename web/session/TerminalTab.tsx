import { type ReactElement, useEffect, useState } from 'react';
import type { Session } from '../../server/contract/sessions.ts';
import type { TerminalInput, TerminalKey } from '../../server/contract/terminal.ts';
import { api } from '../api/client.ts';
import { appVisible, useCan, useLive, useMachine, useWhyNot } from '../api/live.ts';
import { useResource } from '../api/resource.ts';
import { Banner, Body, Button, Empty, Footer, Loaded, TextField, useAction, useStore } from '../kit/index.ts';
import { TAP_GUARD_MS } from '../kit/TapGuard.tsx';
import { useAutoScroll } from '../timeline/auto-scroll.ts';
import { ScreenText } from './ScreenText.tsx';
import './terminal-text.css';

const POLL_MS = 700;

const STOPPED = 'The e-stop is engaged, so the terminal takes no keys. Resume work to use them.';

const KEYS: { key: TerminalKey; face: string; name?: string }[] = [
  { key: 'escape', face: 'Esc' },
  { key: 'tab', face: 'Tab' },
  { key: 'up', face: '↑', name: 'Up' },
  { key: 'space', face: 'Space' },
  { key: 'backspace', face: '⌫', name: 'Backspace' },
  { key: 'ctrl-c', face: 'Ctrl C' },
  { key: 'left', face: '←', name: 'Left' },
  { key: 'down', face: '↓', name: 'Down' },
  { key: 'right', face: '→', name: 'Right' },
  { key: 'enter', face: 'Enter' },
];

export function TerminalTab({ session }: { session: Session }): ReactElement {
  if (session.status !== 'ended') return <LiveTerminal id={session.id} />;
  return (
    <Empty icon="terminal" tone="neutral" title="There is no terminal">
      This session has ended. Resume it from the timeline or the menu.
    </Empty>
  );
}

function LiveTerminal({ id }: { id: string }): ReactElement {
  const pollMs = useStore(appVisible) && POLL_MS;
  const screen = useResource('GET /api/sessions/:id/terminal', { params: { id } }, { freshOnly: true, pollMs });
  const { scroller } = useAutoScroll();
  const mayType = useCan('terminal');
  const machine = useMachine();
  const isStopped = useLive((state) => state.estop.engaged) || machine?.estop.engaged;
  const notReady = screen.error ?? (screen.data ? null : 'Wait for the screen to load.');
  const whyNot = useWhyNot('terminal') ?? (isStopped ? STOPPED : notReady);
  const requests = screen.data?.requests;

  // Enter can approve a request, so it is disabled for a moment after each press and when the requests change.
  const [enters, setEnters] = useState(0);
  const moment = `${enters} ${requests}`;
  const [settled, setSettled] = useState('');
  useEffect(() => {
    const timer = setTimeout(setSettled, TAP_GUARD_MS, moment);
    return () => clearTimeout(timer);
  }, [moment]);
  const tooSoon = settled !== moment && 'Read the screen first, then press Enter.';

  async function send(input: TerminalInput): Promise<void> {
    try {
      await api('POST /api/sessions/:id/terminal', { params: { id }, body: { ...input, requests } });
    } finally {
      if (input.key === 'enter') setEnters(enters + 1);
      screen.reload();
    }
  }

  // It may be a password, so it is kept in no draft.
  const [text, setText] = useState('');
  const typing = useAction({
    whyNot: whyNot ?? (!text && 'Write some text first.'),
    onClick: () => send({ text }).then(() => setText((now) => (now === text ? '' : now))),
  });

  return (
    <>
      <Body wide ref={scroller}>
        <Loaded resource={screen} hideRefreshError>
          {({ text }) => <ScreenText label="Terminal screen" text={text} />}
        </Loaded>
      </Body>
      <Footer>
        {screen.data && screen.error && (
          <Banner tone="warning" title="This screen is out of date">
            {screen.error}
          </Banner>
        )}
        {screen.data?.needsLogin && (
          <Banner tone="warning" title="A login needs the desk">
            Open this session on its machine with <code>aipager session</code>, and sign in there.
          </Banner>
        )}
        {mayType && isStopped && <p className="hint small">{STOPPED}</p>}
        {mayType && (
          <div className="terminal-text">
            <TextField
              label="Text to type"
              hideLabel
              mono
              placeholder="Text to type"
              maxLength={4000}
              value={text}
              onChange={setText}
              onEnter={typing.run}
            />
            <Button kind="tinted" onClick={typing.run}>
              Type
            </Button>
          </div>
        )}
        {mayType ? (
          <div className="terminal-keys">
            {KEYS.map(({ key, face, name }) => (
              <Button
                key={key}
                kind={key === 'enter' ? 'primary' : 'tinted'}
                whyNot={whyNot ?? (key === 'enter' && tooSoon)}
                onClick={() => send({ key })}
              >
                <span aria-hidden={Boolean(name)}>{face}</span>
                {name && <span className="unseen">{name}</span>}
              </Button>
            ))}
          </div>
        ) : (
          <p className="hint small">Only the owner can press keys here.</p>
        )}
      </Footer>
    </>
  );
}
