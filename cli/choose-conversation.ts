import type { Conversation } from '../server/contract/sessions.ts';
import { escapeControls } from './output.ts';

/** Asks on the terminal. Undefined when the person cancels. */
export async function chooseConversation(conversations: Conversation[]): Promise<Conversation | undefined> {
  const { select } = await import('@clack/prompts');
  const options = conversations.map(({ id, title, cwd, updatedAt }) => ({
    value: id,
    label: escapeControls(title),
    hint: escapeControls(`${cwd}, ${new Date(updatedAt).toLocaleString()}`),
  }));
  const picked = await select({ message: 'Continue which conversation?', options, maxItems: 12 });
  return conversations.find(({ id }) => id === picked);
}
