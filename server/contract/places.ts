/** A machine's name on its hub. It is part of commands and addresses, so it is kept plain. */
export const MACHINE_NAME = '[a-z0-9][a-z0-9._-]{0,31}';

const PLACE = new RegExp(`^(${MACHINE_NAME}):([/~].*)$`, 'is');

/** A project as roles and groups name it: `/srv/shop` on the hub, and `devbox:/srv/shop` on a linked machine. */
export const placeOf = ({ machine, project }: { machine?: string; project: string }): string =>
  machine ? `${machine}:${project}` : project;

export function splitPlace(place: string): { machine?: string; project: string } {
  const [, machine, project = place] = PLACE.exec(place) ?? [];
  return { machine: machine?.toLowerCase(), project };
}

/** A session's name where those of several machines stand together. */
export const fullName = (machine: string | undefined, name: string): string => (machine ? `${machine}/${name}` : name);

const PER_MACHINE =
  /^\w+ \/api\/(projects|folders|session-names|conversations|worktrees|policy|grants|usage|audit|outside|estop\/resume)|^GET \/api\/security/;

/** Whether a route is about one machine, which `?machine=` names. A session's routes find their machine by its id. */
export const takesMachine = (route: string): boolean => PER_MACHINE.test(route);
