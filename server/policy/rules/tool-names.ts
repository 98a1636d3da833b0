import { distance } from 'fastest-levenshtein';
import { list } from '../shell/options.ts';

/** Claude Code's own tools, with those that earlier releases had and that settings files still name. */
export const TOOL_NAMES = list(`Bash Read Edit Write Glob Grep WebFetch WebSearch Agent Skill NotebookEdit Monitor
  Artifact AskUserQuestion BashOutput CronCreate CronDelete CronList EnterPlanMode EnterWorktree ExitPlanMode ExitWorktree
  KillBash KillShell LS LSP ListAgents ListMcpResources ListMcpResourcesTool MCPSearch McpTaskCheck MultiEdit NotebookRead
  OfferChromeSetup PowerShell Projects ProposeGoal ProposeSkills PushNotification REPL ReadMcpResource ReadMcpResourceDir
  ReadMcpResourceDirTool ReadMcpResourceTool ReadNotifications RefreshMcpTools RemoteTrigger ReportFindings ScheduleWakeup
  SendMessage SendUserFile SendUserMessage ShowOnboardingRolePicker SlashCommand StructuredOutput Task TaskCreate TaskGet
  TaskList TaskOutput TaskStop TaskUpdate TeamCreate TeamDelete TodoRead TodoWrite ToolSearch WaitForMcpServers Workflow`);

/** What people call a tool who have not seen its name. */
const SYNONYMS = new Map([
  ...list('shell sh run command cmd exec terminal').map((word): [string, string] => [word, 'Bash']),
  ...list('fetch web http url').map((word): [string, string] => [word, 'WebFetch']),
  ...list('file view open fileread readfile').map((word): [string, string] => [word, 'Read']),
  ...list('update modify fileedit editfile filewrite writefile').map((word): [string, string] => [word, 'Edit']),
]);

/** The tool that this name is a slip for, if one is near enough. */
export function nearestTool(name: string): string | undefined {
  const typed = name.toLowerCase();
  const sorted = (word: string): string => [...word].sort().join('');
  const gap = (tool: string): number => {
    const own = tool.toLowerCase();
    return own !== typed && sorted(own) === sorted(typed) ? 1 : distance(own, typed);
  };
  const [best = ''] = TOOL_NAMES.toSorted((a, b) => gap(a) - gap(b));
  return SYNONYMS.get(typed) ?? (gap(best) <= (typed.length > 6 ? 2 : 1) ? best : undefined);
}
