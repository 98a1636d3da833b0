import react from '@vitejs/plugin-react';
import type { BuildEnvironmentOptions, PluginOption } from 'vite';

export const webBuild: { plugins: PluginOption[]; options: BuildEnvironmentOptions } = {
  plugins: [react()],
  options: {},
};
