/** Edits of a JSON text that leave every other character as it is. A removal takes out just what an addition put in. */

export type JsonPath = (string | number)[];

/** `start` is where its key begins, if it has one. `open` is where its value does. */
type Node = { key: string | number; start: number; open: number; end: number; members: Node[] };

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]]|[^\s,:{}[\]"]+/g;

/** The text must be valid JSON. */
function outline(text: string): Node {
  const tokens = text.matchAll(TOKEN);
  function next(): RegExpExecArray {
    const { value } = tokens.next();
    if (!value) throw new Error('The JSON ends too early.');
    return value;
  }
  function read(first: RegExpExecArray, key: Node['key'], start: number): Node {
    const node: Node = { key, start, open: first.index, end: first.index + first[0].length, members: [] };
    if (first[0] !== '{' && first[0] !== '[') return node;
    for (let token = next(); ; token = next()) {
      if (token[0] === '}' || token[0] === ']') return { ...node, end: token.index + 1 };
      const isList = first[0] === '[';
      const name: Node['key'] = isList ? node.members.length : JSON.parse(token[0]);
      node.members.push(read(isList ? token : next(), name, token.index));
    }
  }
  return read(next(), '', 0);
}

/** Of a repeated key the last one counts, as for `JSON.parse`. */
function nodeAt(text: string, path: JsonPath): Node {
  const found = path.reduce<Node | undefined>(
    (at, key) => at?.members.findLast((one) => one.key === key),
    outline(text),
  );
  if (!found) throw new Error(`The JSON has no ${path.join('.')}.`);
  return found;
}

/** The keys of the object at `path` as they are written, repeats included. */
export const keysAt = (text: string, path: JsonPath): string[] =>
  nodeAt(text, path).members.map(({ key }) => String(key));

/** Adds a last member to the object or, with no key, the list at `path`, indented as the text is. */
export function addMember(text: string, path: JsonPath, key: string | null, value: unknown): string {
  const { open, members } = nodeAt(text, path);
  const last = members.at(-1);
  const [, lineEnd = '', indent = ''] = /(\r?\n)([ \t]+)\S/.exec(text) ?? [];
  const lineStart = lineEnd + indent.repeat(path.length + 1);
  const written = JSON.stringify(value, null, indent).replaceAll('\n', lineStart);
  const member = `${last ? ',' : ''}${lineStart}${key === null ? '' : `${JSON.stringify(key)}: `}${written}`;
  const at = last?.end ?? open + 1;
  return text.slice(0, at) + member + text.slice(at);
}

export function removeMember(text: string, path: JsonPath): string {
  const { open, members } = nodeAt(text, path.slice(0, -1));
  const { start, end } = nodeAt(text, path);
  const index = members.findIndex((one) => one.start === start);
  const [before, after] = [members[index - 1], members[index + 1]];
  const [from, to] = before ? [before.end, end] : after ? [start, after.start] : [open + 1, end];
  return text.slice(0, from) + text.slice(to);
}
