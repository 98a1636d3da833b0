export type SetupOptions = {
  nonInteractive?: boolean;
  tokenStdin?: boolean;
  tokenFile?: string;
  owner?: string;
  name?: string;
  url?: string;
  /** False with `--no-tunnel`. */
  tunnel: boolean;
  starterRules?: boolean;
  /** Undefined without `--shell` and `--no-shell`. */
  shell?: boolean;
  start?: boolean;
  service?: boolean;
  test?: boolean;
};
