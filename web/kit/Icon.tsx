import type { ReactElement } from 'react';

const RING = 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z';
const SHEET = 'M14 3H7a2 2 0 0 0-2 2v14a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2V8zM14 3v5h5';

/** Strokes on a 24 × 24 grid. */
const PATHS = {
  agent: 'M7 8h10a3 3 0 0 1 3 3v6a3 3 0 0 1-3 3H7a3 3 0 0 1-3-3v-6a3 3 0 0 1 3-3zM12 8V4M9 13v2M15 13v2',
  attach: 'm19 12-6.5 6.5a5 5 0 0 1-7-7l7-7a3.3 3.3 0 0 1 4.7 4.7l-7 7a1.6 1.6 0 0 1-2.3-2.3L14 8',
  back: 'm15 5-7 7 7 7',
  bell: 'M6 10a6 6 0 0 1 12 0c0 5 2 7 2 7H4s2-2 2-7zM10 20.5h4',
  blocked: `${RING}M5.7 5.7l12.6 12.6`,
  bolt: 'M13 3 5 14h6l-1 7 9-11h-6z',
  branch: 'M7 4v11a2.5 2.5 0 1 0 .01 0M17 9a2.5 2.5 0 1 0-.01 0c0 4-10 1-10 6',
  chart: 'M4 20h16M7 16v-5M12 16V5M17 16V8',
  check: 'm5 12.5 4.5 4.5L19 7.5',
  chevron: 'm9 6 6 6-6 6',
  clock: `${RING}M12 7v5l3 2`,
  close: 'M6 6l12 12M18 6 6 18',
  comment: 'M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-6l-5 4v-4H6a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3z',
  commit: 'M12 8.5a3.5 3.5 0 1 0 .01 0M3 12h5.5M15.5 12H21',
  compact: 'M4 12h16M12 3v5M9 5.5l3 3 3-3M12 21v-5M9 18.5l3-3 3 3',
  copy: 'M11 9h7a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2h-7a2 2 0 0 1-2-2v-7a2 2 0 0 1 2-2zM5 15a2 2 0 0 1-1-2V6a2 2 0 0 1 2-2h7a2 2 0 0 1 2 1',
  device: 'M9 3h6a2 2 0 0 1 2 2v14a2 2 0 0 1-2 2H9a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2zM11 17.5h2',
  diff: `${SHEET}M9.5 12h5M12 9.5v5M9.5 17.5h5`,
  done: `${RING}M8 12.5l3 3 5-6`,
  down: 'm6 9 6 6 6-6',
  download: 'M12 4v11M7 11l5 5 5-5M5 20h14',
  edit: 'm4 20 1-4.5L16 4.5a2 2 0 0 1 3 0l.5.5a2 2 0 0 1 0 3L8.5 19zM14 6.5l3.5 3.5',
  estop: 'M8.3 3h7.4L21 8.3v7.4L15.7 21H8.3L3 15.7V8.3zM8 12h8',
  eye: 'M2.5 12C5 7.5 8 5.5 12 5.5s7 2 9.5 6.5C19 16.5 16 18.5 12 18.5s-7-2-9.5-6.5zM12 9a3 3 0 1 0 .01 0',
  file: SHEET,
  folder: 'M3 7a2 2 0 0 1 2-2h4l2 2.5h8a2 2 0 0 1 2 2V17a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z',
  globe: `${RING}M3 12h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18z`,
  image: 'M6 4h12a2 2 0 0 1 2 2v12a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2zM4 16l5-5 8 9M15.5 9v.1',
  info: `${RING}M12 11v5.5M12 7.7v.1`,
  key: 'M8 11a4.5 4.5 0 1 0 .01 0M11.5 12.5 20 4M16.5 7.5l3 3',
  link: 'M10 14l4-4M11 7l1.5-1.5a4.2 4.2 0 0 1 6 6L17 13M13 17l-1.5 1.5a4.2 4.2 0 0 1-6-6L7 11',
  list: 'M9 6h11M9 12h11M9 18h11M4.5 6v.1M4.5 12v.1M4.5 18v.1',
  lock: 'M7 11h10a2 2 0 0 1 2 2v5a2 2 0 0 1-2 2H7a2 2 0 0 1-2-2v-5a2 2 0 0 1 2-2zM8 11V8a4 4 0 0 1 8 0v3',
  minus: 'M5 12h14',
  more: 'M5 11.2a.8.8 0 1 0 .01 0M12 11.2a.8.8 0 1 0 .01 0M19 11.2a.8.8 0 1 0 .01 0',
  offline:
    'M4 4l16 16M12 19v.1M8.5 15.5a5 5 0 0 1 4.5-1.4M5.5 12.3a9 9 0 0 1 3.5-2.1M18.5 12.3a9 9 0 0 0-3.5-2.1M2.5 9a14 14 0 0 1 3-2.2M21.5 9A14 14 0 0 0 10 5.2',
  people: 'M9 4.5a3.5 3.5 0 1 0 .01 0M2.5 20a6.5 5.5 0 0 1 13 0M16 4.8a3.5 3.5 0 0 1 0 6.4M18 15a6 5.5 0 0 1 3.5 5',
  person: 'M12 4a4 4 0 1 0 .01 0M5 20.5a7 5.5 0 0 1 14 0',
  play: 'M8 5v14l11-7z',
  plus: 'M12 5v14M5 12h14',
  power: 'M12 3v8M7 6.2a8 8 0 1 0 10 0',
  question: `${RING}M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .9-1 1.7M12 16.7v.1`,
  restart: 'M20 12a8 8 0 1 1-2.5-5.8L20 8.5M20 4v4.5h-4.5',
  search: 'M11 4.5a6.5 6.5 0 1 0 .01 0M16 16l4.5 4.5',
  send: 'M12 19V5M6 11l6-6 6 6',
  server: 'M5 5h14v6H5zM5 13h14v6H5zM8 8h.1M8 16h.1',
  settings: 'M4 7h8M18 7h2M15 4.5a2.5 2.5 0 1 0 .01 0M4 17h2M12 17h8M9 14.5a2.5 2.5 0 1 0 .01 0',
  shield: 'M12 3 4.5 6v5.5c0 4.5 3 8 7.5 9.5 4.5-1.5 7.5-5 7.5-9.5V6zM9 12l2.2 2.2L15 10',
  slash: 'M15 4 9 20',
  spark: 'M12 3c.7 5.5 3.5 8.3 9 9-5.5.7-8.3 3.5-9 9-.7-5.5-3.5-8.3-9-9 5.5-.7 8.3-3.5 9-9z',
  stop: 'M8.5 6.5h7a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2h-7a2 2 0 0 1-2-2v-7a2 2 0 0 1 2-2z',
  terminal: 'm5 7 5 5-5 5M13 17h6',
  trash: 'M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5',
  undo: 'M9 5 4 10l5 5M4 10h11a4.5 4.5 0 0 1 0 9h-3',
  up: 'm6 15 6-6 6 6',
  upload: 'M12 16V5M7 9l5-5 5 5M5 20h14',
  warning: 'M12 4 2.5 20h19zM12 10v4.5M12 17.2v.1',
};

export type IconName = keyof typeof PATHS;

/** Decoration only: the control or the text beside it carries the name. */
export function Icon({ name, size = 20 }: { name: IconName; size?: number }): ReactElement {
  return (
    <svg className="icon" width={size} height={size} viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
