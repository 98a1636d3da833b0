import { createFiles } from '../files/files.ts';
import { createPreviews } from '../previews/previews.ts';
import type { SessionServers } from '../previews/servers.ts';
import { startIndexer } from '../search/indexer.ts';
import { createSearch } from '../search/search.ts';
import { claudeHomesOf } from '../sessions/lifecycle/choices.ts';
import type { Infrastructure } from '../store/infrastructure.ts';
import type { Tunnel } from '../tunnel/tunnel.ts';
import type { wireCore } from './core.ts';
import type { Services } from './services.ts';

type ContentDeps = Pick<ReturnType<typeof wireCore>, 'records' | 'timeline' | 'conversations'> & {
  sessionServers: SessionServers;
  tunnel: Pick<Tunnel, 'state' | 'openForPreview'>;
};

/** Builds what shows a session's work: its files, previews of its servers, and search. */
export function wireContent({ paths, settings, bus, log }: Infrastructure, services: Services, deps: ContentDeps) {
  const { rights, pathChecks, redactor, audit, changes } = services;
  const { sessionServers, records, timeline, conversations, tunnel } = deps;
  const claudeHomes = (): string[] => claudeHomesOf(records.all());
  const indexer = startIndexer({ paths, settings, bus, log, redact: redactor.redact, timeline, records, claudeHomes });
  const previews = createPreviews({ settings, bus, sessionServers, tunnel });
  return {
    files: createFiles({ home: paths.home, rights, pathChecks, redactor, audit, records, changes }),
    search: createSearch({ rights, pathChecks, records, indexer, resumable: conversations }),
    previews,
    stop(): Promise<void> {
      indexer.stop();
      return previews.stop();
    },
  };
}
