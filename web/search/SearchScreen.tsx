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
import { ExcerptView } from './ExcerptView.tsx';
import { IndexingNote, whileIndexing } from './IndexingNote.tsx';
import { nextHit } from './opened-hit.ts';

/** Kept outside React, so that Back from a hit finds it again. */
const typed = createStore('');
/** The pages that were followed by older ones, as their query and `before`. */
const extended = createStore<string[]>([]);
let lastOpened: number | undefined;

const returnTo =
  (id: number) =>
  (element: HTMLElement | null): void => {
    if (id !== lastOpened || !element) return;
    lastOpened = undefined;
    element.scrollIntoView({ block: 'center' });
  };

const NAMED = 5;
const KINDS: Record<PassageKind, string> = { message: 'Message', reply: 'Claude', command: 'Command' };

function open({ id, sessionId, conversationId, event, excerpt: { match } }: Hit): void {
  lastOpened = id;
  nextHit.set({ ...(event ?? { id, position: id }), match });
  navigate(sessionId ? `session/${sessionId}` : `conversation/${conversationId}`);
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
function Page({ query, before }: { query: string; before?: number }): ReactElement {
  const isFirst = before === undefined;
  const found = useResource(
    'GET /api/search',
    { query: { q: query, before } },
    { keepPrevious: true, pollMs: isFirst && whileIndexing },
  );
  const page = `${before} ${query}`;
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
      {({ hits, more, isIndexing }) => (
        <>
          {named.length > 0 && (
            <Section title="Sessions with that name">
              {named.map(({ id, name, project }) => (
                <Row
                  key={id}
                  title={markBidi(name)}
                  subtitle={baseName(project)}
                  onClick={() => navigate(`session/${id}`)}
                />
              ))}
            </Section>
          )}
          {grouped(hits).map((group) => {
            const [{ id, title, folder, conversationId }] = group;
            const place = `${conversationId ? 'earlier conversation in ' : ''}${baseName(folder)}`;
            return (
              <Section key={id} title={markBidi(`${title} · ${place}`)}>
                {group.map((hit) => (
                  <Row
                    key={hit.id}
                    title={
                      <span ref={returnTo(hit.id)}>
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
          {more && isExtended && <Page query={query} before={hits.at(-1)?.id} />}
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
