import type { Route } from './route.ts';

export const policyRoutes = {} satisfies Record<string, Route>;
