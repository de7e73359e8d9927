import type { ToolAction } from './types.ts';

/** Command prefixes that only launch the following program. */
export const WRAPPER_PROGRAM =
  /^(\w+=\S*|\$\w+ =|sudo( -[ug] \S+)?|time|env|command|exec|nice|nohup|stdbuf|timeout \S+|xargs( -I ?\S+| -n ?\d+)?|npx|bunx|uvx|(pnpm|yarn|npm|bundle) (exec|dlx)|(uv|poetry|pipenv|pdm|hatch|rye) run|mise (exec|x)|python[\d.]* -m|do|then|else|if|while|[{!])( --?[\w-]*)*(?= )/;

/** Programs whose output, if any, does not affect the classification of the rest of the command. */
export const IGNORED_PROGRAM =
  /^(cd|pushd|popd|export|set|unset|source|\.|echo|printf|pwd|true|false|sleep|mkdir|touch|rm|cp|mv|chmod|test|\[\[?|for|done|fi|wc|which|date|\}|\w+=\S*)( |$)/;

export const SHELL_PROGRAM = /^(ba|z|da)?sh$/;

/** Programs that run the rest of their command line in a container, on another host or in another shell. */
export const REMOTE_LAUNCHER =
  /^(ssh|su|wsl|pwsh|powershell|cmd|chroot|nsenter|(vagrant|fly|minikube|gcloud compute) ssh|adb shell|(docker|podman|nerdctl|docker-compose|kubectl|oc|lxc|incus|multipass)( \S+){0,8}? (exec|run|rsh))(?= )/i;

/** Matched in order against a program and its arguments. */
export const PROGRAM_ACTIONS: [ToolAction, RegExp][] = [
  ['retrieve', /^headroom (retrieve|compress)\b/],
  ['edit', /^(apply_patch|applypatch)\b/],
  ['list', /^(rg\b.* --files( |$)|git (diff|show)\b.* --name-(only|status)\b)/],
  [
    'read',
    /^([gxb]?zcat|cat|tac|bat|nl|head|tail|sed|awk|less|more|type|get-content|gc|envsubst)( |$)|^[jy]q \. [^\s-]|^git show (-\S+ )*[^\s-]*:\S/i,
  ],
  // Prints a file from a repository, an archive or a bucket.
  [
    'read',
    /^(git (cat-file (-p|blob)|blame)|(svn|hg|gsutil|systemctl) cat|jj file show|gh (gist|repo) view|unzip -[pc]|tar\b.* (-?[a-z]*O[a-z]*|--to-stdout)|aws s3 cp \S+ -)( |$)|^gh api\b.*(\/contents\/\S+\.\w|\/readme\b|vnd\.github\S*\.raw)/,
  ],
  // Prints a tool's configuration.
  [
    'read',
    /^(helm (template|show|get)|kustomize build|kubectl (kustomize|config view)|docker[ -]compose\b.* config|nginx -T|crontab -l|tsc --showConfig)( |$)|^(kubectl|oc)\b(?=.* (-o|--output)[ =]?(yaml|json))(?=.* (--dry-run|(cm|configmaps?|secrets?)[ /]))/,
  ],
  // A one-line script that prints a file verbatim.
  [
    'read',
    /^(python[\d.]*|node|ruby|php) -[cepr] .*\b(print|puts|echo|log|write)[( ](open|(pathlib\.)?Path|File\.read|file_get_contents|\S{0,30}readFileSync)\(|^\[(System\.)?IO\.File\]::ReadAll/s,
  ],
  ['search', /^([ef]?grep|rg|ag|ack|git grep|findstr|select-string)( |$)/i],
  ['diff', /^(diff|git (diff|show|stash show|format-patch)|git log\b.* (-p|--patch)|(gh pr|npm|hg|svn|jj) diff)( |$)/],
  // The options identify an alias of `git log`.
  [
    'history',
    /^(git (log|shortlog|reflog|whatchanged|rev-list|cherry|branch|tag|stash list|worktree list|for-each-ref|show-ref|show-branch|ls-remote|annotate)|(hg|svn|jj) log)( |$)|^git [\w-]+ .*--(oneline|graph|pretty)\b/,
  ],
  [
    'list',
    /^(ls|find|fd|tree|du|dir|git (status|ls-files|ls-tree)|(npm|pnpm|yarn|pip3?|uv pip|gem|brew|conda|apt) (ls|list|freeze)|dpkg (-l|--list)|cargo tree|go list)( |$)/,
  ],
  [
    'log',
    /^(journalctl|dmesg|adb logcat|(kubectl|oc|docker|podman|docker-compose|heroku|fly|pm2)\b.* logs|(yarn|aws) logs|stern)( |$)/,
  ],
  [
    'build',
    /^(pytest|unittest|tox|nox|jest|vitest|mocha|ava|playwright test|node\b.* --test|tsc|tsgo|eslint|biome|prettier|ruff|mypy|pyright|pylint|flake8|golangci-lint|go (test|build|vet|mod|install|get)|cargo|make|cmake|ninja|ctest|gcc|g\+\+|clang\+*|cc|mvnw?|gradlew?|dotnet (test|build|restore)|rspec|rake|phpunit|mix|swift (test|build)|bazel|turbo|nx|vite|webpack|npm|pnpm|yarn|bun (test|run|install)|deno (test|check)|(uv )?pip3? install|uv (sync|add)|apt(-get)?|docker (build|buildx|pull)|docker[ -]compose build|mise run|just|gh run view|(terraform|tofu|terragrunt) (plan|apply|destroy)|pulumi (up|preview|destroy|refresh)|cdk deploy)( |$)/,
  ],
  ['fetch', /^(curl|wget|http|xh)( |$)/],
];

/** Options of grep and ripgrep that take a value, so the next word is not the pattern. */
export const SEARCH_OPTION_WITH_VALUE =
  /^(-[ABCegtTmMf]|--(glob|type|type-not|include|exclude|exclude-dir|context|max-count|max-columns|color))$/;
