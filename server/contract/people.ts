import * as z from 'zod';
import { label, Person, Role } from './rights.ts';
import { Done, type Route } from './route.ts';

const Label = label();
const RoleName = z.string().trim().toLowerCase().min(1).max(64);

export const Member = Person.extend({
  role: z.string(),
  /** Why the caller may not change or remove this member. */
  locked: z.string().nullable(),
});
export type Member = z.infer<typeof Member>;

export const NewMember = z.object({
  id: z.int('Give the numeric Telegram id, or use an invitation.').positive("A person's Telegram id is above zero."),
  name: Label.optional(),
  role: RoleName,
});
export type NewMember = z.infer<typeof NewMember>;

/** An invitation that is still open. Its code is given once, when it is made. */
export const Invitation = z.object({ id: z.string(), role: z.string(), by: Person, expiresAt: z.number() });
export type Invitation = z.infer<typeof Invitation>;

/** `link` is null until the bot's name is known. */
export const NewInvitation = Invitation.extend({ code: z.string(), link: z.string().nullable() });
export type NewInvitation = z.infer<typeof NewInvitation>;

export const Group = z.object({
  id: z.int('A group id is a whole number.').negative("A group's id is below zero, such as -1001234567890."),
  name: Label.optional(),
  projects: z.array(z.string().min(1)).min(1, 'Link at least one project.').max(100),
});
export type Group = z.infer<typeof Group>;

export const Roster = z.object({
  /** Without a bot nobody can use an invitation. */
  hasBot: z.boolean(),
  members: z.array(Member),
  /** `grantable`: the caller has every right of this role, and so may give it. */
  roles: z.array(Role.extend({ grantable: z.boolean() })),
  invitations: z.array(Invitation),
  groups: z.array(z.object({ id: z.number(), name: z.string().optional(), projects: z.array(z.string()) })),
});
export type Roster = z.infer<typeof Roster>;

export const Device = z.object({
  id: z.string(),
  person: Person,
  name: z.string(),
  paired: z.boolean(),
  /** When it last signed in, or asked to be paired. */
  seenAt: z.number(),
  /** Null while it waits, and for one that an earlier version paired. */
  pairedAt: z.number().nullable(),
  /** It is the device that asks. */
  isCurrent: z.boolean(),
});
export type Device = z.infer<typeof Device>;

export const NewDevice = z.object({
  /** Random, made and kept by the device, and sent with every request in `X-Aipager-Device`. */
  key: z.string().min(22).max(200),
  name: Label,
});
export type NewDevice = z.infer<typeof NewDevice>;

/** `code` is what to confirm it with; null once it is paired. */
export const Pairing = z.object({ id: z.string(), code: z.string().nullable() });
export type Pairing = z.infer<typeof Pairing>;

export const DeviceList = z.object({ required: z.boolean(), devices: z.array(Device) });
export type DeviceList = z.infer<typeof DeviceList>;

/** `signedOut` is false for a device that only waited, and for any while pairing is off. */
export const Revoked = Done.extend({ signedOut: z.boolean() });
export type Revoked = z.infer<typeof Revoked>;

const ChatId = z.object({ id: z.coerce.number('Give the numeric Telegram id.').int('Give the numeric Telegram id.') });

export const peopleRoutes = {
  'GET /api/people': { reply: Roster },
  'POST /api/people': { body: NewMember, reply: Member },
  'PATCH /api/people/:id': { params: ChatId, body: z.object({ role: RoleName }), reply: Member },
  'DELETE /api/people/:id': { params: ChatId, reply: Done },
  'POST /api/invitations': { body: z.object({ role: RoleName }), reply: NewInvitation, unredacted: true },
  'DELETE /api/invitations/:id': { reply: Done },
  /** Allows a group, or replaces the projects of one that is allowed. */
  'POST /api/groups': { body: Group, reply: Done },
  'DELETE /api/groups/:id': { params: ChatId, reply: Done },
  /** The caller's own, and those of the people they manage. */
  'GET /api/devices': { reply: DeviceList },
  /** Asks to be paired. Asking again gives the same code, so a waiting device repeats this. */
  'POST /api/devices': { body: NewDevice, reply: Pairing, unredacted: true, unpaired: true },
  'POST /api/devices/confirm': { body: z.object({ code: z.string().max(40) }), reply: Device },
  'PATCH /api/devices/:id': { body: z.object({ name: Label }), reply: Done },
  'DELETE /api/devices/:id': { reply: Revoked },
  /** Ends every link that `aipager start` and `aipager open` have given. */
  'DELETE /api/links': { reply: Done },
} satisfies Record<string, Route>;
