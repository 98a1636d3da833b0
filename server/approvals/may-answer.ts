import { requireOwner } from '../access/owner.ts';
import type { Rights } from '../access/rights.ts';
import { messageOf } from '../contract/errors.ts';
import type { Capability, Person } from '../contract/rights.ts';
import type { Request } from './store.ts';

const NO_PLAN = 'Claude has not written its plan down, so there is nothing to approve. Keep planning asks it to.';

function whyNot(rights: Rights, person: Person, right: Capability, { project, stage }: Request): string | null {
  try {
    if (stage === 'outside') requireOwner(rights, person);
    rights.require(person, right, stage === 'test' ? undefined : project);
    return null;
  } catch (error) {
    return messageOf(error);
  }
}

export const cannotSee = (rights: Rights, person: Person, request: Request): string | null =>
  whyNot(rights, person, 'view', request);

/** Claude Code remembers a No in its own dialogs, or exits on it, so that takes the same right as a Yes. */
export function cannotDeny(rights: Rights, person: Person, request: Request): string | null {
  const { subject } = request.approval;
  const forDialog = subject.kind === 'dialog' ? whyNot(rights, person, subject.right, request) : null;
  return whyNot(rights, person, 'approve', request) ?? forDialog;
}

/** Why this person may not allow the request, or null. */
export function cannotAllow(rights: Rights, person: Person, request: Request): string | null {
  const { decision, authors, subject } = request.approval;
  const needed: Capability[] = ['approve'];
  if (request.stage === 'trust') needed.push('trust');
  if (subject.kind === 'dialog') needed.push(subject.right);
  if (decision.protected) needed.push('approve_protected');
  // An answer is words for Claude, as a message is.
  const isWords = subject.kind === 'question' || subject.kind === 'form';
  if (isWords) needed.push('message');
  const missing = needed.map((right) => whyNot(rights, person, right, request)).find(Boolean);
  const role = rights.roleOf(person);
  const isOwn = !isWords && subject.kind !== 'dialog' && authors.some(({ id }) => id === person.id);
  return (
    missing ??
    (subject.kind === 'plan' && !subject.plan ? NO_PLAN : null) ??
    (isOwn && !role.approveOwn ? `The ${role.name} role needs someone else to allow the calls of its own turns.` : null)
  );
}
