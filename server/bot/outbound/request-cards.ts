import type { Approvals } from '../../approvals/approvals.ts';
import type { Approval, Card } from '../../contract/approvals.ts';
import { messageOf } from '../../contract/errors.ts';
import type { Redactor } from '../../guards/redactor.ts';
import { unlessDamaged } from '../../store/database.ts';
import type { Infrastructure } from '../../store/infrastructure.ts';
import { type Audience, isGroup } from '../audience.ts';
import { type CardPart, type Picks, renderCard, renderWithoutContent } from '../render/card.ts';
import type { OpenButton } from '../render/links.ts';
import { type Outbox, type OutboxRow, PRIORITY } from './outbox.ts';

export type RequestCards = ReturnType<typeof createRequestCards>;

type RequestCardsDeps = Pick<Infrastructure, 'settings' | 'log'> & {
  approvals: Pick<Approvals, 'card' | 'peek' | 'open'>;
  redactor: Redactor;
  audience: Audience;
  outbox: Outbox;
  openButton: OpenButton;
  /** Whether the bot cannot write to a chat. */
  isClosed(chatId: number): boolean;
};

const TICK_MS = 1000;

/** A copy's keys end in the id of the message that asked for it. */
const copyOf = ({ key }: OutboxRow): string => / #\d+$/.exec(key)?.[0] ?? '';

/** Sends each request's card to the chats that should have it, and keeps those cards up to date. */
export function createRequestCards(deps: RequestCardsDeps) {
  const { approvals, audience, outbox, redactor, settings, log, openButton, isClosed } = deps;
  let timer: NodeJS.Timeout | undefined;
  /** The last daemon may have sent each chat's next message while a full disk kept it from noting that. */
  const nextAtStart = new Set(unlessDamaged(() => outbox.dueChats().map((chatId) => outbox.next(chatId)?.id), []));
  const mayHaveArrived = (row: OutboxRow): boolean => row.botId !== null || nextAtStart.has(row.id);

  const rowsIn = ({ id }: Approval, chatId: number): OutboxRow[] =>
    outbox.ofRequest(id).filter((row) => row.chatId === chatId);
  const chatsOf = ({ id }: Approval): number[] => outbox.ofRequest(id).map((row) => row.chatId);
  const picksIn = (approval: Approval, chatId: number): Picks[] =>
    rowsIn(approval, chatId).flatMap((row) => row.memo.question ?? []);

  /** A group's card has every button: whoever taps is judged then. */
  function cardFor(approval: Approval, chatId: number): Card {
    const actor = approval.outcome || isGroup(chatId) ? null : audience.actor(chatId);
    return actor ? approvals.card(actor, approval.id) : { ...approval, cannotAllow: null, cannotDeny: null };
  }

  function dueChats(approval: Approval): number[] {
    const { sessionId } = approval;
    const { hold_seconds, escalate_minutes } = settings.get().notifications;
    const age = Date.now() - approval.createdAt;
    const canAllow = (chatId: number): boolean =>
      audience.mayRead(chatId, sessionId) && cardFor(approval, chatId).cannotAllow === null;
    const isHeld = (chatId: number): boolean => age < hold_seconds * 1000 && audience.isLooking(chatId, sessionId);
    const authors = audience.authors(approval.authors, sessionId);
    const able = authors.filter((chatId) => canAllow(chatId) && !isClosed(chatId));
    const others = able.length === 0 || age >= escalate_minutes * 60_000 ? audience.members().filter(canAllow) : [];
    const groups = able.some(isHeld) ? [] : audience.groups().filter((chatId) => audience.mayRead(chatId, sessionId));
    return [...[...authors, ...others].filter((chatId) => !isHeld(chatId)), ...groups];
  }

  function partsFor(approval: Approval, chatId: number, picks: Picks[]): CardPart[] {
    if (!audience.mayRead(chatId, approval.sessionId)) return [];
    const card = redactor.redactValue(cardFor(approval, chatId));
    const view = { card, picks, open: openButton(chatId, { kind: 'request', id: approval.id }) };
    return audience.requiresPairing() ? renderWithoutContent(view) : renderCard(view);
  }

  /** A message that is no longer wanted is taken back if it can be, and otherwise loses its buttons. */
  function retire(row: OutboxRow): void {
    if (!outbox.cancel(row)) outbox.removeButtons(row);
  }

  /** Shows a request in one chat, whether or not it was due there. */
  function show(approval: Approval, chatId: number, picked?: Picks, newCopy?: string): void {
    const { id: requestId, sessionId, outcome } = approval;
    const picks = [...(picked ? [picked] : []), ...picksIn(approval, chatId)];
    // A card that may have arrived unconfirmed cannot be edited, so its outcome follows it as a new message.
    const rows = rowsIn(approval, chatId).filter((row) => !(outcome && !mayHaveArrived(row) && outbox.cancel(row)));
    const parts = partsFor(approval, chatId, picks);
    const copies = new Set(['', ...rows.map(copyOf), newCopy ?? '']);
    const keyed = (copy: string) => parts.map((part) => ({ ...part, key: `request ${requestId} ${part.name}${copy}` }));
    const current = [...copies].flatMap(keyed).filter(({ key }) => !outcome || rows.some((row) => row.key === key));
    // A chat that has only an earlier revision gets the outcome with the latest.
    const posts = current.length === 0 && rows.length > 0 ? keyed('').slice(-1) : current;
    const common = { chatId, sessionId, requestId, priority: PRIORITY.request, readers: audience.readers() };
    for (const { key, message, memo } of posts) outbox.show({ ...common, key, content: message, memo });
    for (const row of rows) if (!posts.some(({ key }) => key === row.key)) retire(row);
  }

  /** Edits a request's messages to its outcome, and takes back those that have not gone out. */
  function close(approval: Approval): void {
    for (const chatId of new Set(chatsOf(approval))) show(approval, chatId);
  }

  /** Sends a request to the chats that are now due to get it, and brings its messages up to date. */
  function sync(requestId: string): void {
    const approval = approvals.peek(requestId);
    if (!approval) outbox.ofRequest(requestId).forEach(retire);
    else if (approval.outcome) close(approval);
    else {
      timer ??= setTimeout(tick, TICK_MS);
      for (const chatId of new Set([...chatsOf(approval), ...dueChats(approval)])) show(approval, chatId);
    }
  }

  /** Polls, because no event fires when a hold or an escalation delay ends, or when a person looks away. */
  function tick(): void {
    timer = undefined;
    const open = approvals.open();
    if (open.length > 0) timer = setTimeout(tick, TICK_MS);
    try {
      for (const approval of open) {
        const reached = chatsOf(approval);
        for (const chatId of dueChats(approval)) if (!reached.includes(chatId)) show(approval, chatId);
      }
    } catch (error) {
      log.error(`A request cannot be put in the outbox: ${messageOf(error)}`);
    }
  }

  return {
    sync,
    /** Syncs all requests, also those that closed while the daemon was down. */
    syncAll(): void {
      for (const id of new Set([...approvals.open().map((approval) => approval.id), ...outbox.openRequests()]))
        sync(id);
    },
    show,
    /** Sends a request to a chat once more, since its message may be far up or deleted. Every copy is kept up to date. */
    repeat(approval: Approval, chatId: number, askedIn: number): void {
      const rows = rowsIn(approval, chatId);
      const isAllSent = rows.length > 0 && rows.every(({ messageId }) => messageId !== null);
      show(approval, chatId, undefined, isAllSent ? ` #${askedIn}` : undefined);
    },
    picksIn,
    stop: () => clearTimeout(timer),
  };
}
