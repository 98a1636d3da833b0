import type { ToolInput } from './decision.ts';

const MAIN_FIELD = new Map([
  ['Bash', 'command'],
  ['Monitor', 'command'],
  ['PowerShell', 'command'],
  ['Read', 'file_path'],
  ['Edit', 'file_path'],
  ['MultiEdit', 'file_path'],
  ['Write', 'file_path'],
  ['NotebookEdit', 'notebook_path'],
  ['Grep', 'path'],
  ['Glob', 'pattern'],
  ['WebFetch', 'url'],
  ['WebSearch', 'query'],
  ['Agent', 'subagent_type'],
  ['Skill', 'skill'],
]);

/** A tool's input from the one thing that a person types to try it: a command, a path or an address. */
export function inputFor(tool: string, typed: string): ToolInput {
  const value = tool === 'WebFetch' && !typed.includes('://') ? `https://${typed}` : typed;
  return typed === '' ? {} : { [MAIN_FIELD.get(tool) ?? 'input']: value };
}
