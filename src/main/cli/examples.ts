import type { Command } from 'commander';
import { getFullCommandName } from './command-tree.ts';

const ROOT_EXAMPLES = ['headroom audit', 'headroom wrap claude', 'headroom savings', 'headroom wrap --help'];

/** The help of a command shows the lines that invoke it or one of its subcommands. */
const EXAMPLES = `
headroom wrap claude
headroom wrap codex -- exec "fix the failing test"
headroom wrap claude --lasting --dry-run
headroom wrap -- python agent.py
headroom unwrap claude
headroom unwrap --all
headroom proxy & ANTHROPIC_BASE_URL=http://127.0.0.1:8787 python agent.py
headroom proxy --team
headroom stop
npm test 2>&1 | headroom compress
headroom compress pods.json -q "which pods restart?"
headroom retrieve 9f2c41d07ab35e --query "connection refused"
headroom retrieve 9f2c41d07ab35e --count-by status
headroom savings --period 7d
headroom savings --by day --since "last month"
headroom savings --by conversation --since 2027-01-04 --until yesterday
headroom quota
headroom optimize
headroom optimize list ~/.codex/sessions --json
headroom optimize apply claude-tools --keep Agent
headroom optimize undo --all
headroom statusline
headroom audit --period 30d
headroom audit ~/.codex/sessions --json
headroom eval --model gpt-5.4-mini --base-url https://api.openai.com/v1
headroom learn
headroom learn --apply --file CLAUDE.local.md
headroom skill export ./headroom-skill
headroom skill install codex --project
headroom mcp serve --project ~/shop
headroom mcp install claude cursor
headroom mcp uninstall cursor
headroom mcp status
headroom memory add "Releases are cut from main, on Tuesdays" --topic releases
headroom memory search when do we ship
headroom memory list --limit 10
headroom memory show 12
headroom memory edit 12 "Releases are cut on Thursdays"
headroom memory delete 12 13
headroom memory export facts.jsonl
headroom memory import facts.jsonl --project ~/shop
headroom memory index
headroom models list
headroom models install
headroom models install --from ./all-MiniLM-L6-v2
headroom models remove
headroom doctor
headroom config get retention.originalDays
headroom config set level lossless
headroom config set neverTouch 'WebFetch,mcp__figma__*'
headroom config set prices.my-model-1.5 '{"input": 2, "output": 10}'
headroom config unset level
headroom config path
headroom team add ada --budget 200
headroom team list
headroom team revoke ada
headroom team budget ada 15 --per day
headroom telemetry status
headroom telemetry on --endpoint https://metrics.example.com/headroom
headroom telemetry off
headroom telemetry preview
headroom telemetry log
headroom dashboard --no-open
eval "$(headroom completion bash)"
headroom completion fish | source
headroom uninstall --dry-run
headroom uninstall --yes
`;

export function formatCommandExamples(command: Command): string {
  const invokesCommand = (line: string): boolean => `${line} `.includes(`${getFullCommandName(command)} `);
  const lines = command.parent ? EXAMPLES.split('\n').filter(invokesCommand) : ROOT_EXAMPLES;
  return lines.length > 0 ? ['\nExamples:', ...lines].join('\n  ') : '';
}
