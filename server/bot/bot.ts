import type { People } from '../access/people.ts';
import type { Rights } from '../access/rights.ts';
import type { Approvals } from '../approvals/approvals.ts';
import { readToken } from '../config/token.ts';
import type { Health } from '../contract/control.ts';
import { messageOf, Refusal } from '../contract/errors.ts';
import type { Actor } from '../contract/rights.ts';
import type { Files } from '../files/files.ts';
import type { Estop } from '../guards/estop.ts';
import type { Redactor } from '../guards/redactor.ts';
import type { ChatActions } from '../machines/everywhere/chat.ts';
import type { OutsideList } from '../outside/list.ts';
import type { NotifyChat } from '../sessions/chat-notices.ts';
import type { Presence } from '../sessions/presence.ts';
import type { Sessions } from '../sessions/sessions.ts';
import type { CoreEvent } from '../store/bus.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import { createAudience } from './audience.ts';
import { createClosedChats } from './closed-chats.ts';
import { type BotConnection, type Poller, startPoller } from './connection.ts';
import { healthOf } from './health.ts';
import { createAdmission } from './inbound/admission.ts';
import { createAnswers } from './inbound/answers.ts';
import { createCommands } from './inbound/commands.ts';
import { createInbox } from './inbound/inbox.ts';
import { createMessageHandler } from './inbound/messages.ts';
import { createNewSessionCommand } from './inbound/new-session.ts';
import { createPromptHandler } from './inbound/prompts.ts';
import { createRequestReplyHandler } from './inbound/request-replies.ts';
import { createPromptSender } from './inbound/send-prompt.ts';
import { createStaleRefusal } from './inbound/stale.ts';
import { createTapHandler } from './inbound/taps.ts';
import { createUpdateHandler } from './inbound/updates.ts';
import { createVoiceHandler } from './inbound/voice.ts';
import { showMenus } from './outbound/menu.ts';
import { createNotices } from './outbound/notices.ts';
import { createOutbox } from './outbound/outbox.ts';
import { withRedaction } from './outbound/redaction.ts';
import { createRequestCards } from './outbound/request-cards.ts';
import { createSender } from './outbound/sender.ts';
import { createUploads } from './outbound/uploads.ts';
import { createOutsideFor } from './outside-sessions.ts';
import { createOpenButton } from './render/links.ts';

export type Bot = {
  notify: NotifyChat;
  /** To the actor's own chat. */
  sendFile(actor: Actor, sessionId: string, file: string): Promise<void>;
  health(): Health;
  /** Follows the token as it is now, and reconnects at once if something is wrong. */
  reload(): void;
  /** What is unsent or unhandled stays stored for the next start. */
  stop(): Promise<void>;
};

type BotDeps = Infrastructure & {
  rights: Rights;
  people: People;
  redactor: Redactor;
  estop: Estop;
  files: Pick<Files, 'release' | 'namedIn'>;
  sessions: Pick<Sessions, 'all' | 'list' | 'get' | 'peek' | 'projectOf' | 'start' | 'restart'>;
  actions: ChatActions;
  outside: Pick<OutsideList, 'glance'>;
  approvals: Pick<Approvals, 'open' | 'pending' | 'peek' | 'card' | 'answer' | 'answerKey'>;
  presence: Pick<Presence, 'isLooking' | 'hasSeen'>;
  tunnel: { url(): string | null };
};

const PRUNE_EVERY_MS = 60 * 60_000;

/** Start it before sessions reconnect, or their answers would reach no chat. */
export function startBot(deps: BotDeps): Bot {
  const { paths, settings, db, bus, log, rights, people, redactor } = deps;
  const { estop, files, sessions, actions, approvals, presence, tunnel } = deps;
  const audience = createAudience({ settings, rights, people, sessions, presence });
  const openButton = createOpenButton({ tunnel, people });
  const outsideFor = createOutsideFor({ outside: deps.outside, audience, redactor });

  const onHealth = (): void => bus.publish({ type: 'changed', topic: 'system' });
  const closedChats = createClosedChats(db, onHealth);
  const storedOutbox = createOutbox(db, () => sender.wake());
  const outbox = withRedaction(storedOutbox, redactor.redact);
  const sender = createSender({
    outbox,
    audience,
    presence,
    log,
    onMigrated,
    closedChats,
    onHealth,
    connection: () => poller?.connection() ?? null,
  });
  const isClosed = (chatId: number): boolean => sender.stalls().get(chatId)?.failure.kind === 'closed';
  const cards = createRequestCards({ settings, log, approvals, redactor, audience, outbox, openButton, isClosed });
  const notices = createNotices({ settings, sessions, files, redactor, audience, outbox, openButton, outsideFor });
  const uploads = createUploads({ paths, files, audience, outbox });

  const answers = createAnswers({ approvals, audience, cards });
  const sendPrompt = createPromptSender({ rights, actions });
  const newSession = createNewSessionCommand({ paths, rights, estop, people, actions, sessions, sendPrompt });
  const commands = createCommands({
    approvals,
    actions,
    estop,
    tunnel,
    redactor,
    audience,
    cards,
    openButton,
    outsideFor,
    newSession,
  });
  const handleRequestReply = createRequestReplyHandler({ approvals, answers });
  const handlePrompt = createPromptHandler({ settings, sessions, handleRequestReply, sendPrompt });
  const handleVoice = createVoiceHandler({ settings, rights });
  const handleMessage = createMessageHandler({ log, sessions, audience, outbox, commands, handlePrompt, handleVoice });
  const inbox = createInbox({ db, log }, handleMessage);
  const handleTap = createTapHandler({ db, log, sessions, redactor, audience, outbox, inbox, answers, uploads });
  const admits = createAdmission({ audience, outbox, people, rights });
  const refuseIfStale = createStaleRefusal(db, outbox);
  const onUpdate = createUpdateHandler({
    audience,
    inbox,
    sender,
    closedChats,
    admits,
    handleTap,
    onMigrated,
    refuseIfStale,
  });

  let poller: Poller | undefined;
  let connectedTo = '';
  let isStopped = false;

  /** A group that becomes a supergroup gets a new id. */
  function onMigrated(from: number, to: number): void {
    people.groups.migrate(from, to);
    outbox.move(from, to);
  }

  function defer(work: () => void): void {
    setImmediate(() => {
      try {
        if (poller && !isStopped) work();
      } catch (error) {
        log.error(`The chats cannot be brought up to date: ${messageOf(error)}`);
      }
    });
  }

  function refresh(): void {
    showMenus({ outbox, audience, tunnel });
    cards.syncAll();
  }

  function onEvent(event: CoreEvent): void {
    if (!poller) return;
    if (event.type === 'estop') notices.postEstop(event.estop);
    else if (event.type === 'address') refresh();
    else if (event.type === 'changed' && event.topic === 'people') defer(refresh);
  }

  function onConnect(connection: BotConnection): void {
    people.setBotName(connection.username);
    outbox.adopt(connection.botId);
    refresh();
    inbox.resume(connection);
    sender.retry();
  }

  function applyToken(retry: boolean): void {
    const token = readToken(paths);
    const apiRoot = settings.get().telegram.api_root;
    const wanted = token ? `${apiRoot} ${token}` : '';
    if (isStopped || (wanted === connectedTo && !retry)) return;
    connectedTo = wanted;
    void poller?.close();
    poller = token ? startPoller({ token, apiRoot, log, onConnect, onUpdate, onHealth }) : undefined;
  }

  function prune(): void {
    outbox.prune();
    inbox.prune();
    uploads.prune();
  }

  const unsubscribe = bus.subscribe(onEvent);
  const pruning = setInterval(() => defer(prune), PRUNE_EVERY_MS).unref();
  settings.onChange(() => applyToken(false));
  applyToken(false);
  defer(prune);

  return {
    notify(notice) {
      if (!poller) return;
      if (notice.type === 'request') cards.sync(notice.id);
      else notices.postNotice(notice);
    },
    async sendFile(actor, sessionId, file) {
      if (!poller) throw new Refusal('conflict', 'There is no bot yet. Download the file, or run `aipager setup`.');
      await uploads.send(actor, sessionId, file);
    },
    health: () => healthOf({ settings, audience, closedChats }, poller, sender),
    reload: () => applyToken(poller?.health().ok === false),
    async stop() {
      isStopped = true;
      clearInterval(pruning);
      await poller?.close();
      await inbox.stop();
      await sender.stop();
      unsubscribe();
      cards.stop();
    },
  };
}
