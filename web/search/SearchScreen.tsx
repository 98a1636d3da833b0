import type { ReactElement } from 'react';
import { fold } from '../../server/contract/fold.ts';
import { LIMITS } from '../../server/contract/limits.ts';
import type { Hit, PassageKind } from '../../server/contract/search.ts';
import { useCan, useLive } from '../api/live.ts';
import { useResource } from '../api/resource.ts';
import {
  Ago,
  Button,
  baseName,
  createStore,
  Empty,
  Loaded,
  markBidi,
  navigate,
  Row,
  Screen,
  SearchField,
  Section,
  useStore,
} from '../kit/index.ts';
import { useTypingPause } from '../kit/typing-pause.ts';
import { Unreached } from '../machines/Unreached.tsx';
import { ExcerptView } from './ExcerptView.tsx';
import { IndexingNote, whileIndexing } from './IndexingNote.tsx';
import { nextHit } from './opened-hit.ts';

/** Kept outside React, so that Back from a hit finds it again. */
const typed = createStore('');
/** The pages that were followed by older ones, as their query and where they begin. */
const extended = createStore<string[]>([]);
let lastOpened: string | undefined;

/** Each machine numbers its own hits. */
const keyOf = ({ machine, id }: Hit): string => `${machine} ${id}`;

const returnTo =
  (key: string) =>
  (element: HTMLElement | null): void => {
    if (key !== lastOpened || !element) return;
    lastOpened = undefined;
    element.scrollIntoView({ block: 'center' });
  };

const onMachine = (machine?: string): string => (machine ? ` on ${machine}` : '');

const NAMED = 5;
const KINDS: Record<PassageKind, string> = { message: 'Message', reply: 'Claude', command: 'Command' };

function open(hit: Hit): void {
  const {
    id,
    machine = '',
    sessionId,
    conversationId,
    event,
    excerpt: { match },
  } = hit;
  lastOpened = keyOf(hit);
  nextHit.set({ ...(event ?? { id, position: id }), match });
  navigate(sessionId ? `session/${sessionId}` : `conversation/${conversationId}${machine && `/${machine}`}`);
}

/** Hits that follow each other in one session or conversation. */
function grouped(hits: Hit[]): [Hit, ...Hit[]][] {
  const groups: [Hit, ...Hit[]][] = [];
  for (const hit of hits) {
    const last = groups.at(-1);
    if (last && last[0].sessionId === hit.sessionId && last[0].conversationId === hit.conversationId) last.push(hit);
    else groups.push([hit]);
  }
  return groups;
}

export default function SearchScreen(): ReactElement {
  const text = useStore(typed);
  const query = useTypingPause(text.trim());
  const reach = useCan('start_anywhere')
    ? 'every session, and in earlier Claude Code conversations'
    : 'the sessions that you may see';
  return (
    <Screen
      title="Search"
      toolbar={
        <SearchField
          label="Search"
          autoFocus={!text}
          value={text}
          onChange={(next) => typed.set(next.slice(0, LIMITS.searchChars))}
        />
      }
    >
      {query ? (
        <Page query={query} />
      ) : (
        <Empty icon="search" tone="neutral" title="Find it by a word">
          Searches messages, replies and commands in {reach}. Put quotes around an exact phrase.
        </Empty>
      )}
    </Screen>
  );
}

/** One page of hits, and the next once that is asked for. */
function Page({ query, before, cursor }: { query: string; before?: number; cursor?: string }): ReactElement {
  const isFirst = before === undefined && cursor === undefined;
  const found = useResource(
    'GET /api/search',
    { query: { q: query, before, cursor } },
    { keepPrevious: true, pollMs: isFirst && whileIndexing },
  );
  const page = `${cursor ?? before} ${query}`;
  const isExtended = useStore(extended).includes(page);
  const sessions = useLive((state) => state.sessions);
  const ended = useResource(
    'GET /api/ended-sessions',
    { query: { name: query } },
    { keepPrevious: true, isWanted: isFirst },
  );
  const candidates = [
    ...sessions,
    ...(ended.data?.sessions ?? []).filter(({ id }) => !sessions.some((one) => one.id === id)),
  ];
  const named = isFirst ? candidates.filter(({ name }) => fold(name).includes(fold(query))).slice(0, NAMED) : [];
  // Otherwise it would say that nothing was found, or rows would come in above the one under the thumb.
  if (isFirst && !ended.data) return <Loaded resource={ended}>{() => null}</Loaded>;
  return (
    <Loaded resource={found}>
      {({ hits, more, next, isIndexing, unreached }) => (
        <>
          <Unreached machines={unreached} />
          {named.length > 0 && (
            <Section title="Sessions with that name">
              {named.map(({ id, name, project, machine }) => (
                <Row
                  key={id}
                  title={markBidi(name)}
                  subtitle={baseName(project) + onMachine(machine)}
                  onClick={() => navigate(`session/${id}`)}
                />
              ))}
            </Section>
          )}
          {grouped(hits).map((group) => {
            const [{ title, folder, machine, conversationId }] = group;
            const place = `${conversationId ? 'earlier conversation in ' : ''}${baseName(folder)}${onMachine(machine)}`;
            return (
              <Section key={keyOf(group[0])} title={markBidi(`${title} · ${place}`)}>
                {group.map((hit) => (
                  <Row
                    key={keyOf(hit)}
                    title={
                      <span ref={returnTo(keyOf(hit))}>
                        <ExcerptView excerpt={hit.excerpt} isCode={hit.kind === 'command'} />
                      </span>
                    }
                    subtitle={
                      <>
                        {KINDS[hit.kind]} · <Ago at={hit.at} />
                      </>
                    }
                    onClick={() => open(hit)}
                  />
                ))}
              </Section>
            );
          })}
          {hits.length + named.length === 0 && isFirst && (
            <Empty icon="search" tone="neutral" title={isIndexing ? 'Nothing yet' : 'Nothing found'}>
              Every word must be in one message, reply or command. What commands printed is not searched.
            </Empty>
          )}
          {more && isExtended && <Page query={query} before={next ? undefined : hits.at(-1)?.id} cursor={next} />}
          {more && !isExtended && (
            <Button kind="plain" icon="down" onClick={() => extended.set([...extended.get(), page])}>
              Show older
            </Button>
          )}
          {isIndexing && isFirst && <IndexingNote />}
        </>
      )}
    </Loaded>
  );
}
