import { AGENT_STATE_LABELS } from '../../../core/util/labels.ts';
import type { DiagnosedAgent } from '../../api/agents.ts';
import { diagnoseAgent, type ServiceEvidence } from '../diagnosis.ts';
import type { Installation } from '../headroom-installation.ts';
import { AGENT_PROFILES } from '../profiles/index.ts';
import type { AgentProfile } from '../types.ts';
import { createFindings, type DiagnosticFinding } from './finding.ts';

export function checkAgents(installation: Installation, evidence: ServiceEvidence): DiagnosticFinding[] {
  const findings = AGENT_PROFILES.flatMap((profile) => {
    const agent = diagnoseAgent(installation, profile, evidence);
    return agent.detected || agent.wrapped || agent.problem ? createAgentFinding(profile, agent) : [];
  });
  return findings.length > 0
    ? findings
    : createFindings('Agents', 'none found. `headroom wrap -- COMMAND` works with any program.');
}

function createAgentFinding({ id, name, buildLaunch }: AgentProfile, { diagnosis }: DiagnosedAgent): DiagnosticFinding {
  const { state, level, cause, repair } = diagnosis;
  const usageHint =
    state === 'off'
      ? `To use it${buildLaunch ? ' for one launch' : ''}: headroom wrap ${id}${buildLaunch ? '' : ' --lasting'}`
      : '';
  const message = `${AGENT_STATE_LABELS[state]}. ${cause ?? usageHint}`.trimEnd();
  return { subject: name, level, state, message, fix: repair?.instruction };
}
