import type { BuildTool } from './types.ts';

const CMAKE_CHECK = /-- ((?:Detecting|Looking for|Performing Test) .+) - (?:done|found|Success)/;

/** Build systems and package managers. */
export const BUILDERS: Record<string, BuildTool> = {
  'make, CMake and Ninja': {
    program: /g?make|cmake|ninja/,
    banner:
      /\bmake(?:\[\d+\])?: (?:\*\*\*|Entering) |\bninja: (?:Entering|build stopped)|%\] Built target |-- Configuring (?:done|incomplete)/,
    progress: [
      /\[ *\d+(?:%|\/\d+)\] (?:Building \w+ object|Linking \w+ (?:executable|(?:static|shared) (?:library|module))|Built target|Compiling \S+ object) \S+/,
      / {2}(?:CC|CXX|LD|AR|AS|GEN|CCLD|CXXLD)(?: \[M\])? +\S+/,
      CMAKE_CHECK,
    ],
    started: [/-- ((?:Detecting|Looking for|Performing Test) (?:(?! - ).)+)/],
    finished: [CMAKE_CHECK],
  },
  Autoconf: {
    program: /configure/,
    banner: /\bconfig\.status: creating |checking whether the C compiler works/,
    progress: [/checking .+\.\.\. (?:\(cached\) )?yes/],
  },
  Maven: {
    program: /mvnw?/,
    banner: /\[INFO\] (?:Scanning for projects|BUILD (?:SUCCESS|FAILURE))/,
    progress: [
      /(?:\[INFO\] )?Download(?:ing|ed)(?: from [\w.-]+)?: \S+(?: \([\d.,]+ \w?B(?: at [\d.,]+ \w?B\/s(?:ec)?)?\))?/,
      /Progress \(\d+\): [\d./ |kMB]+/,
      /\[INFO\](?: -+)?/,
      /\[INFO\] Copying \d+ resources?(?: from \S+ to \S+)?/,
    ],
  },
  Gradle: {
    program: /gradlew?/,
    banner: /> Task :\w|\bBUILD (?:SUCCESSFUL|FAILED) in \d/,
    passed: [/\S.* > .+ PASSED/],
    // A test task that is up to date ran no tests.
    cached: [/> Task :(?:[\w-]+:)*(?!(?!compile|process)\w*[tT]est )[\w-]+ (?:UP-TO-DATE|FROM-CACHE)/],
    progress: [/Download(?:ing)? https?:\S+/],
  },
  'npm, Yarn and pnpm': {
    program: /npm|yarn|pnpm/,
    banner: /\badded \d+ packages?(?:,| in| from)|\byarn install v\d|\bProgress: resolved \d/,
    progress: [
      /npm http (?:fetch GET (?:200|304)|cache) \S+ \d+ms(?: \(cache \w+\))?/,
      /\[\d\/\d\] (?:Resolving|Fetching|Linking|Building)[a-z ]+\.\.\./,
      /Progress: resolved \d+, reused \d+, downloaded \d+, added \d+/,
    ],
  },
  'pip and setuptools': {
    program: /pip3?|uv/,
    banner: /\bSuccessfully (?:installed|built) \S+(?:-\d|\.whl|\.tar)|\bInstalling collected packages: /,
    progress: [
      /\s*Collecting \S+(?: \(from .+\))?/,
      /\s*(?:Downloading|Using cached) \S+ \([\d.]+ (?:\wB|bytes)\)/,
      /\s*Requirement already satisfied: \S+ in \S+ \(from .+\) \(\S+\)/,
      /\s+(?:Preparing|Building|Installing|Getting) .+ \.\.\. (?:[-\\|/] )*done/,
      /\s+━+ [\d.]+\/[\d.]+ \w?B(?: [\d.?]+ ?\w?B?\/?s?)? +(?:eta )?[\d:]+/,
      /copying \S+ -> \S+|creating build\/\S+|adding '\S+'/,
    ],
  },
  Bundler: {
    program: /bundle install/,
    banner: /\bBundle complete! |\bFetching gem metadata from /,
    progress: [/Fetching [\w-]+ \d[\w.]*(?: \(\S+\))?/],
  },
  Composer: {
    program: /composer/,
    banner: /\bPackage operations: \d+ install/,
    progress: [/ +- Downloading \S+ \([^()]+\)/],
  },
  apt: {
    program: /apt|apt-get/,
    banner: /\bReading package lists\.\.\./,
    progress: [
      /(?:Get|Hit):\d+ \w+:\S+ [\w /.:+~-]+(?: \[[\d.,]+ \w?B\])?/,
      /Selecting previously unselected package \S+|Preparing to unpack \S+ \.\.\./,
      /(?:Unpacking|Processing triggers for) \S+ \(\S+\) \.\.\./,
      /\(Reading database \.\.\.(?: \d+%| \d+ files and directories currently installed\.\))?/,
    ],
  },
  Git: {
    banner: /\bremote: (?:Enumerating|Counting) objects: /,
    progress: [
      /(?:remote: )?(?:(?:Counting|Compressing|Receiving|Unpacking) objects|Resolving deltas|Updating files): +\d+% \(\d+\/\d+\)(?:, [\d.]+ \w+ \| [\d.]+ \w+\/s)?(?:, done\.)?/,
    ],
  },
  Docker: {
    program: /docker (?:build|buildx|pull|push)/,
    banner: /#\d+ \[internal\] load |\bStep 1\/\d+ : |: Pulling from \S/,
    progress: [
      /#\d+ (?:extracting )?sha256:[\da-f]+(?: [\d.]+\w?B \/ [\d.]+\w?B)?(?: [\d.]+s)?(?: done)?/,
      /#\d+ (?:transferring \w+: [\d.]+\w?B(?: [\d.]+s)?(?: done)?|\.\.\.)/,
      /[\da-f]{12}: (?:Pulling fs layer|Waiting|Preparing|Verifying Checksum|(?:Download|Pull) complete|Pushed)/,
      / ---> (?:Running in )?[\da-f]{12}|Removing intermediate container [\da-f]{12}/,
    ],
  },
};
