import type { Route } from './route.ts';

export const guardRoutes = {} satisfies Record<string, Route>;
