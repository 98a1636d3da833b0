import type { Route } from './route.ts';

export const peopleRoutes = {} satisfies Record<string, Route>;
