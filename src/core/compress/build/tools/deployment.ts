import type { BuildTool } from './types.ts';

const TERRAFORM_READ = /(\S.*?): Read complete after \w+(?: \[id=.*\])?/;

/** Infrastructure tools and CI systems. */
export const DEPLOYMENT_TOOLS: Record<string, BuildTool> = {
  'Terraform and OpenTofu': {
    program: /terraform|tofu|terragrunt/,
    banner:
      /\b(?:Terraform|OpenTofu) (?:will perform|used the selected|has compared)|\bPlan: \d+ to (?:add|import)|\b(?:Apply|Destroy) complete! |: Refreshing state\.\.\. \[id=|: (?:Creation|Modifications|Destruction) complete after \d/,
    progress: [/\S.*: Refreshing state\.\.\.(?: \[\w+=.*\])?/, TERRAFORM_READ],
    started: [
      /(\S.*?): (?:Creating|Modifying|Destroying|Reading|Still (?:creating|modifying|destroying|reading))\.\.\.(?: \[.*\])?/,
    ],
    finished: [TERRAFORM_READ, /(\S.*?): (?:Creation|Modifications|Destruction) complete after \w+(?: \[id=.*\])?/],
    printsPlan: true,
  },
  Pulumi: {
    program: /pulumi/,
    banner:
      /\b(?:Previewing (?:update|destroy|refresh)|Updating|Destroying|Refreshing) \([\w./-]+\):?\r?\n[\s\S]{0,400}pulumi/,
    progress: [
      /@ (?:[Pp]reviewing \w+|[Uu]pdating|[Dd]estroying|[Rr]efreshing)\.+/,
      /\s*~? +\w[\w-]*:\S+ \S+ refreshing(?: \([\d.]+s\))?/,
    ],
    started: [/\s*[-+~]{1,2} +(\w[\w-]*:\S+ \S+) (?:creating|updating|deleting|replacing)(?: \([\d.]+s\))?/],
    finished: [/\s*[-+~]{1,2} +(\w[\w-]*:\S+ \S+) (?:created|updated|deleted|replaced)\b.*/],
    printsPlan: true,
  },
  'AWS CDK': {
    program: /cdk/,
    banner: /\| (?:CREATE|UPDATE|DELETE)_IN_PROGRESS +\| AWS::/,
    started: [
      /.+ \| (?:CREATE|UPDATE|DELETE)_IN_PROGRESS +\| (\S+ +\| \S+)(?: \(\w+\))?(?: Resource creation Initiated)?/,
    ],
    finished: [/.+ \| (?:CREATE|UPDATE|DELETE)_COMPLETE +\| (\S+ +\| \S+)(?: \(\w+\))?/],
    printsPlan: true,
  },
  'GitHub Actions and Azure Pipelines': {
    banner: /\dZ ##\[(?:group|error|section)\]/,
    progress: [/##\[endgroup\]/],
    isCiSystem: true,
  },
  Travis: {
    banner: /\btravis_(?:time|fold):start|\bThe command ".{1,500}" exited with \d|\bDone\. Your build exited with /,
    progress: [/travis_(?:time|fold):(?:start|end):\S+/],
    isCiSystem: true,
  },
  GitLab: {
    banner: /\bRunning with gitlab-runner \d|\bERROR: Job failed: /,
    progress: [/section_(?:start|end):\d+:\S+/],
    isCiSystem: true,
  },
  Jenkins: {
    banner: /\[Pipeline\] (?:Start of Pipeline|End of Pipeline|stage)/,
    progress: [/\[Pipeline\] (?:[{}]|(?:\/\/ )?\w+)/],
    isCiSystem: true,
  },
  CircleCI: { banner: /\bCircleCI received exit code \d/, isCiSystem: true },
};
