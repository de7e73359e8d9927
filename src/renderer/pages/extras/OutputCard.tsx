import {
  formatCompactNumber,
  formatCount,
  formatInteger,
  formatPrecisePercent,
  formatUsd,
  UNKNOWN_VALUE,
} from '../../../core/util/format.ts';
import type { ExtrasReport, OutputSavings, Settings } from '../../../main/api/index.ts';
import { Badge } from '../../components/Badge.tsx';
import { Card } from '../../components/Card.tsx';
import { DescriptionList } from '../../components/DescriptionList.tsx';
import { ChoiceSetting, SwitchSetting, TextSetting } from '../../components/Setting.tsx';

export interface ExtrasCardProps {
  settings: Settings;
  extras?: ExtrasReport;
}

const VERBOSITY_LEVELS: Record<number, [label: string, help: string]> = {
  0: ['Unchanged', 'Tells the model nothing.'],
  1: ['Plain', 'No pleasantries.'],
  2: ['Concise', 'No pleasantries, and path:line in place of code or output that the model has already seen.'],
  3: ['Brief', 'Conclusions only.'],
  4: ['Minimal', 'Conclusions only, in fragments.'],
};

export const OutputCard = ({
  settings: { outputShaper, verbosityLevel, effortRouting, outputHoldout },
  extras,
}: ExtrasCardProps) => (
  <Card title="Output" aside="A change applies to new conversations">
    <SwitchSetting
      name="outputShaper"
      label="Output shaper"
      help="Asks the model for shorter answers."
      value={outputShaper}
    />
    <ChoiceSetting
      name="verbosityLevel"
      label="The shaper's answer style"
      choices={VERBOSITY_LEVELS}
      value={verbosityLevel}
    />
    <SwitchSetting
      name="effortRouting"
      label="Effort routing"
      help="Lets the model think less after a tool call succeeds, and fully after an error or a question. GPT-6 and later."
      value={effortRouting}
    />
    <TextSetting
      short
      name="outputHoldout"
      label="Control group"
      help="This share of conversations gets no output shaper and no effort routing, so that the saving can be measured."
      value={`${Number((outputHoldout * 100).toPrecision(12))}%`}
      defaultUnit="%"
    />
    {extras?.output && <OutputEstimate output={extras.output} extras={extras} />}
  </Card>
);

function OutputEstimate({
  output: { basis, best, low, high },
  extras,
}: {
  output: OutputSavings;
  extras: ExtrasReport;
}) {
  const { trial, shapedRequests, loweredRequests } = extras;
  const renderInterval = (format: (end: typeof low) => string) => (
    <>
      <strong>{best ? format(best) : `${format(low)} to ${format(high)}`}</strong>
      {best && <p className="muted">{`${format(low)} to ${format(high)}`}</p>}
    </>
  );
  const renderTrialGroup = ({ conversations, requestsEach }: typeof trial.shaped) => (
    <>
      {formatCount(conversations, 'conversation')}
      <p className="muted">{requestsEach?.toFixed(1) ?? UNKNOWN_VALUE} requests each</p>
    </>
  );
  return (
    <>
      <div className="item">
        <DescriptionList
          entries={{
            'Output saved': renderInterval(({ share }) => formatPrecisePercent(share)),
            'In tokens': renderInterval(({ tokens }) => formatCompactNumber(tokens)),
            'In dollars': renderInterval(({ usd }) => formatUsd(usd)),
            'With these features': renderTrialGroup(trial.shaped),
            'Control group': renderTrialGroup(trial.holdout),
          }}
        />
      </div>
      <p className="footnote">
        <Badge tone={best ? 'good' : 'plain'}>{basis}</Badge>{' '}
        {best
          ? 'Output per request against the control group, with its 95% interval.'
          : `The range is assumed. Measuring takes a control group, and ${trial.needed} conversations in each group.`}{' '}
        It covers {formatCount(shapedRequests, 'request')}, {formatInteger(loweredRequests)} of them at a lower effort.
        The Savings page leaves this saving out, but subtracts what the instruction to the model cost:{' '}
        {formatUsd(extras.instructions.usd)}.
      </p>
    </>
  );
}
