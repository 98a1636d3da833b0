import type { Route } from './route.ts';

export const changeRoutes = {} satisfies Record<string, Route>;
