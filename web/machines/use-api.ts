import { useCallback, useContext } from 'react';
import { type api, call } from '../api/client.ts';
import { OnMachine } from '../api/live.ts';
import { onMachine } from '../api/resource.ts';

/** `api`, for the machine that the screen is about. */
export function useApi(): typeof api {
  const machine = useContext(OnMachine);
  return useCallback((key, ...[input]) => call(key, onMachine(machine, key, input)), [machine]);
}
