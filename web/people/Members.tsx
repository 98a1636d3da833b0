import { type ReactElement, useState } from 'react';
import type { Member, Roster } from '../../server/contract/people.ts';
import { api } from '../api/client.ts';
import { useMe, useWhyNot } from '../api/live.ts';
import { Banner, capitalised, confirm, markBidi, Row, Section, Sheet, toast } from '../kit/index.ts';
import { lossesOf } from './own-role.ts';
import { RoleChoices } from './RoleChoices.tsx';

export function Members({ roster }: { roster: Roster }): ReactElement {
  const me = useMe();
  const [openId, setOpenId] = useState<number | null>(null);
  const open = roster.members.find(({ id }) => id === openId);
  return (
    <>
      <Section title="Members" footer="Whoever is at the machine is always an owner.">
        {roster.members.length === 0 && <Row title="Nobody yet" subtitle="Invite yourself as an owner first." />}
        {roster.members.map(({ id, name, role }) => (
          <Row
            key={id}
            icon="person"
            title={markBidi(name)}
            subtitle={id === me.id ? `You · ${id}` : id}
            value={capitalised(role)}
            onClick={() => setOpenId(id)}
          />
        ))}
      </Section>
      {open && <MemberSheet member={open} roles={roster.roles} onClose={() => setOpenId(null)} />}
    </>
  );
}

type SheetProps = { member: Member; roles: Roster['roles']; onClose: () => void };

function MemberSheet({ member, roles, onClose }: SheetProps): ReactElement {
  const [role, setRole] = useState(member.role);
  const offline = useWhyNot('people', 'manage people');
  const whyNot = member.locked ?? offline;
  const name = markBidi(member.name);
  const params = { id: String(member.id) };
  const me = useMe();
  const isMe = member.id === me.id;

  async function save(): Promise<void> {
    const next = roles.find((one) => one.name === role);
    const text = isMe && next && lossesOf(me.role, next);
    if (text && !(await confirm({ title: 'Lower your own role?', text, action: 'Lower my role', danger: true })))
      return;
    await api('PATCH /api/people/:id', { params, body: { role } });
    toast('Role changed');
    onClose();
  }

  async function remove(): Promise<void> {
    const text = isMe
      ? 'You are signed out at once, and need a new invitation to come back. Your queued messages are not sent, and your running turn is stopped.'
      : 'They are signed out at once. Their queued messages are not sent, and their running turn is stopped.';
    if (!(await confirm({ title: `Remove ${isMe ? 'yourself' : name}?`, text, action: 'Remove', danger: true })))
      return;
    await api('DELETE /api/people/:id', { params });
    onClose();
  }

  return (
    <Sheet
      title={name}
      onClose={onClose}
      secondary={{ label: 'Remove', kind: 'danger', whyNot, onClick: remove }}
      submit={{
        label: 'Change role',
        whyNot: whyNot ?? (role === member.role && 'Choose another role first.'),
        onClick: save,
      }}
    >
      {member.locked && <Banner tone="neutral">{member.locked}</Banner>}
      <Section footer="A new role applies at once, also to a turn that is running.">
        <RoleChoices roles={roles} value={role} onChange={setRole} locked={member.locked} />
      </Section>
    </Sheet>
  );
}
