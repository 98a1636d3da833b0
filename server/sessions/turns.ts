import type { PayloadOf } from '../../hook/payloads.ts';
import { readNotification } from '../claude/typing.ts';
import { LOCAL_OWNER } from '../contract/rights.ts';
import type { EntryOf } from '../contract/timeline.ts';
import type { Origin } from '../host/protocol.ts';
import { type Authorship, agentKey, EVERYONE, SCHEDULERS, turnKey } from './authors.ts';
import { watchForInjection } from './injection.ts';
import type { Messages } from './messages.ts';
import type { Parts } from './parts.ts';
import { clip, oneLine } from './preview.ts';
import type { Replies } from './replies.ts';

type Ending = Pick<EntryOf<'turn'>, 'outcome' | 'error'>;

const DESK = { ...LOCAL_OWNER, via: 'desk' } as const;

/** Follows each session's turns: who began one, and how it ended. */
export function followTurns(parts: Parts & { messages: Messages; replies: Replies }): void {
  const { bus, redactor, records, timeline, hosts, authors, calls, snapshots, messages, replies } = parts;
  /** Sessions whose turn so far is only a task's notification. A prompt that follows at once joins it, and stops nothing. */
  const justNotified = new Set<string>();
  const idOf = (key: string): string => key.slice(turnKey().length);
  /** Sessions whose host this daemon has reached. */
  const reached = new Set<string>();

  function begin(id: string, key: string, prompt?: string): void {
    if (records.get(id).turn === key) return;
    end(id, { outcome: 'interrupted' });
    records.update(id, { turn: key, activity: null, updatedAt: Date.now() });
    snapshots.turnStarted(id, idOf(key), prompt);
  }

  /** What a host tells before it has a view is its backlog, which may be of any age. */
  function end(id: string, ending: Ending, lastWords: string | null = null, isLate = !hosts.view(id)): void {
    const { turn } = records.get(id);
    if (!turn) return;
    replies.close(id);
    for (const call of calls.open(id)) if (call.by === turn) calls.show(id, call.id, { state: 'interrupted' });
    timeline.put(id, turn, { type: 'turn', turnId: idOf(turn), ...ending }, 'end');
    const [firstLine] = /[^\s#>*`-].*/.exec(lastWords ?? '') ?? [];
    records.update(id, {
      turn: null,
      activity: firstLine ? oneLine(firstLine, redactor.redact) : null,
      updatedAt: Date.now(),
    });
    snapshots.turnEnded(id, idOf(turn), isLate);
  }

  /** A task's end speaks for whoever launched it, and for those who could have scheduled a prompt that looks like it. */
  function notified(id: string, key: string, { toolUseId = '', taskId = '' }): Authorship {
    const everyone = authors.of(id, EVERYONE);
    const call = calls.find(id, toolUseId);
    if (!call) return everyone;
    const sources = [authors.of(id, call.by), authors.find(id, agentKey(taskId)), authors.find(id, SCHEDULERS)];
    const people = sources.flatMap((source) => source?.authors ?? []);
    const running = authors.find(id, key)?.authors;
    const joinsAnother = running && people.some((person) => !running.some((author) => author.id === person.id));
    const warning = sources.find((source) => source?.warning)?.warning;
    return {
      authors: joinsAnother ? everyone.authors : people,
      atDesk: sources.every((source) => source?.atDesk ?? true),
      warning,
    };
  }

  function prompted(id: string, { prompt, prompt_id }: PayloadOf<'UserPromptSubmit'>, origin: Origin = 'other'): void {
    const key = turnKey(prompt_id);
    const sent = typeof origin === 'object' ? messages.shown(id, origin.message) : undefined;
    const notification = origin === 'other' ? readNotification(prompt) : null;
    // A turn that began with no prompt of ours has no authorship yet, and must not become the newcomer's alone.
    // Prompts that have waited together each get an id, but the model acts on them all under the last one.
    const { turn: running } = records.get(id);
    if (running) authors.join(id, key, authors.of(id, running));
    if (justNotified.has(id) && running !== key) end(id, { outcome: 'done' });
    justNotified[notification && running !== key ? 'add' : 'delete'](id);
    begin(id, key, sent?.text ?? notification?.summary ?? prompt);
    if (sent?.author) {
      authors.join(id, key, { authors: [sent.author], atDesk: false });
      messages.set(id, sent.messageId, 'delivered');
      return;
    }
    if (notification) {
      authors.join(id, key, notified(id, key, notification));
      timeline.notice(id, 'info', oneLine(notification.summary, redactor.redact));
      watchForInjection(parts, id, key, prompt);
      return;
    }
    if (origin === 'desk') authors.join(id, EVERYONE, { authors: [DESK], atDesk: false });
    authors.join(id, key, origin === 'desk' ? { authors: [DESK], atDesk: true } : authors.of(id, EVERYONE));
    const messageId = `${prompt_id}-${timeline.rev()}`;
    const text = clip(prompt.replace(/<\/?pasted_content id="\w+">/g, ''), redactor.redact);
    const author = origin === 'desk' ? DESK : null;
    timeline.put(id, `message:${messageId}`, {
      type: 'message',
      messageId,
      text,
      author,
      state: 'delivered',
      command: false,
      attachments: [],
    });
  }

  function stopped(id: string, payload: PayloadOf<'Stop'> | PayloadOf<'StopFailure'>): void {
    const key = turnKey(payload.prompt_id);
    const text = payload.last_assistant_message ?? '';
    begin(id, key);
    const notice = { key: `${id} ${key} ${timeline.rev()}`, sessionId: id, authors: authors.of(id, key).authors };
    if (payload.hook_event_name === 'Stop') {
      replies.finish(id, key, text);
      end(id, { outcome: 'done' }, text);
      // The warning goes first, where nothing in the answer can hide it.
      const warning = parts.guards.receipts.check(id, text);
      if (text.trim()) bus.publish({ type: 'answer', ...notice, text: warning ? `⚠️ ${warning}\n\n${text}` : text });
    } else {
      const error = text || `API error: ${payload.error ?? 'unknown'}`;
      replies.finish(id, key, error, 'hidden');
      end(id, { outcome: 'failed', error }, error);
      bus.publish({ type: 'trouble', ...notice, text: 'The turn failed.', detail: error });
    }
  }

  hosts.listen((id, heard) => {
    if (heard.type === 'connected') reached.add(id);
    else if (heard.type === 'interrupted') end(id, { outcome: 'interrupted' });
    else if (heard.type === 'exit' || heard.type === 'lost')
      end(id, { outcome: 'interrupted' }, null, !reached.delete(id));
    if (heard.type !== 'hook' || heard.payload.agent_id) return;
    const { payload } = heard;
    if (payload.hook_event_name === 'UserPromptSubmit') return prompted(id, payload, heard.origin);
    justNotified.delete(id);
    // A prompt that was typed during a turn may start the next one with no event of its own.
    if (payload.hook_event_name === 'PreToolUse') begin(id, turnKey(payload.prompt_id));
    else if (payload.hook_event_name === 'Stop' || payload.hook_event_name === 'StopFailure') stopped(id, payload);
  });

  // The gate already denies the further calls of someone who has lost their rights. This ends the one that runs.
  bus.subscribe((event) => {
    if (event.type !== 'changed' || event.topic !== 'people') return;
    for (const { id, turn } of records.live()) {
      const people = turn ? authors.of(id, turn).authors : [];
      if (people.length > 0 && !people.some((author) => authors.mayWrite(id, author)))
        hosts.send(id, { type: 'interrupt' });
    }
  });
}
