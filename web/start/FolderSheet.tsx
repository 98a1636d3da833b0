import { type ReactElement, useState } from 'react';
import { messageOf } from '../../server/contract/errors.ts';
import { useMe } from '../api/live.ts';
import { useResource } from '../api/resource.ts';
import { Banner, baseName, Literal, Loading, Row, Section, Sheet, shortPath, TextField } from '../kit/index.ts';
import { useApi } from '../machines/use-api.ts';
import './start.css';

type Props = { onChoose: (path: string) => void; onClose: () => void };

export function FolderSheet({ onChoose, onClose }: Props): ReactElement {
  const api = useApi();
  const { home } = useMe();
  const [path, setPath] = useState<string>();
  const [typed, setTyped] = useState<string | null>(null);
  const [typo, setTypo] = useState<string | null>(null);
  const { data, error } = useResource('GET /api/folders', { query: { path } }, { keepPrevious: true });

  function open(next: string): void {
    setPath(next);
    setTyped(null);
    setTypo(null);
  }

  /** A path that leads nowhere stays in the field, to be corrected. */
  const openTyped = (text: string): Promise<void> =>
    api('GET /api/folders', { query: { path: text } }).then(
      (found) => open(found.path),
      (failure) => setTypo(messageOf(failure)),
    );

  function choose(folder: string): void {
    onChoose(folder);
    onClose();
  }

  const parent = data?.parent;
  const chooseButton = {
    label: (
      <>
        Use <Literal text={data ? baseName(data.path) : 'this folder'} />
      </>
    ),
    whyNot: !data && 'Open a folder first.',
    onClick: () => data && choose(data.path),
  };
  return (
    <Sheet
      title="Choose a folder"
      onClose={onClose}
      submit={
        typed === null ? chooseButton : { label: 'Open this path', kind: 'tinted', onClick: () => openTyped(typed) }
      }
    >
      <TextField
        label="Path"
        hideLabel
        mono
        enterKeyHint="go"
        value={typed ?? shortPath(data?.path ?? '', home)}
        onChange={setTyped}
        onEnter={() => typed && openTyped(typed)}
      />
      {(typo ?? error) && <Banner tone="warning">{typo ?? error}</Banner>}
      <div className="folders">
        {data ? (
          <Section footer={data.folders.length === 0 && 'There are no folders in here.'}>
            {parent && <Row acts icon="up" title="Up one level" onClick={() => open(parent)} />}
            {data.folders.map((folder) => (
              <Row
                key={folder.path}
                icon="folder"
                title={<Literal text={folder.name} />}
                onClick={() => open(folder.path)}
              />
            ))}
          </Section>
        ) : (
          !error && <Loading />
        )}
      </div>
    </Sheet>
  );
}
