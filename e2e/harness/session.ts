import type { Model, Step } from '../stand-ins/model.ts';
import type { Api } from './api.ts';
import { until } from './until.ts';

export type TestSession = ReturnType<typeof sessionHandle>;

/** One session, driven through the API. A wait that fails shows its timeline and its screen. */
export function sessionHandle(api: Api, model: Model, id: string) {
  const base = `/api/sessions/${id}`;
  const get = () => api.get(base);
  const screen = async (): Promise<string> => (await api.call('GET', `${base}/terminal`)).body.text ?? '';
  const requests = async () => (await api.get('/api/approvals')).approvals.filter((card) => card.sessionId === id);

  /** The whole timeline, or the events of one type. */
  async function events(type?: string) {
    let page = await api.get(`${base}/events`);
    const all = page.events;
    while (page.more) {
      page = await api.get(`${base}/events?before=${all[0].position}`);
      all.unshift(...page.events);
    }
    return all.filter((event) => !type || event.type === type);
  }

  const seen = async () =>
    [await get(), ...(await events()).slice(-12)].map((one) => JSON.stringify(one).slice(0, 700)).join('\n') +
    `\n${await screen()}`;
  const wait = <Found>(what: string, find: () => Found | Promise<Found>) => until(what, find, seen);
  const event = (match: (event) => unknown) =>
    wait(`an event where ${match}`, async () => (await events()).find(match));
  const send = (text: string, more = {}) => api.post(`${base}/messages`, { text, ...more });

  /** Waits for the end of the turn that a message began, and returns that event. */
  const turnOf = (message: { id: string }) =>
    wait('the end of the turn', async () => {
      const all = await events();
      const at = all.findIndex((one) => one.messageId === message.id && one.state === 'delivered');
      return at >= 0 && all.slice(at).find(({ type }) => type === 'turn');
    });

  return {
    id,
    get,
    screen,
    events,
    event,
    requests,
    send,
    turnOf,
    wait,
    /** Waits until the session has this status, and returns the session. */
    status: (status: string) =>
      wait(`status ${status}`, async () => {
        const session = await get();
        return session.status === status && session;
      }),
    /** Waits for an open request, and returns its card. */
    request: (match: (card) => unknown = () => true) => wait('a request', async () => (await requests()).find(match)),
    allow: (card: { id: string }, more = {}) => api.post(`/api/approvals/${card.id}`, { decision: 'allow', ...more }),
    deny: (card: { id: string }, more = {}) => api.post(`/api/approvals/${card.id}`, { decision: 'deny', ...more }),
    /** Scripts a turn that needs no answer, sends its prompt and waits for its end. Returns what the model was told of its calls. */
    async run(prompt: string, steps: Step[] = []) {
      model.script(prompt, steps);
      await turnOf(await send(prompt));
      return model.results(prompt);
    },
  };
}
