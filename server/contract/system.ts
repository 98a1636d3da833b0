import type { Route } from './route.ts';

export const systemRoutes = {} satisfies Record<string, Route>;
