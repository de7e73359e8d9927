import { useState } from 'react';
import { formatBillChange, formatCount } from '../../../core/util/format.ts';
import type { NamedSavingsTotals, SavingsReport, Settings } from '../../../main/api/index.ts';
import { useAbout, useSettingChange, useSettings } from '../../api/queries.ts';
import { Card } from '../../components/Card.tsx';
import { ErrorNotice } from '../../components/Notice.tsx';

type Price = Settings['prices'][string];

const MAX_UNFOLDED_COUNT = 2;
const FIELD_LABELS: Record<keyof Price, string> = {
  input: 'Input',
  output: 'Output',
  cacheRead: 'Cache read',
  cacheWrite: 'Cache write',
  cacheWriteLong: 'Long cache write',
};
const FIELD_NAMES = Object.keys(FIELD_LABELS) as (keyof Price)[];

/** A gateway's prices are settings of its host, which a tenant cannot read or change. */
export function ModelPrices({ report }: { report: SavingsReport }) {
  const about = useAbout().data;
  return about && !about.tenant && <PriceForms report={report} />;
}

/** Offers price fields for each model of `report` that has no price. Further ones, and those that the user has priced, are folded. */
function PriceForms({ report: { byModel, unpricedModels } }: { report: SavingsReport }) {
  const prices = useSettings().data?.settings.prices ?? {};
  const unpriced = byModel.filter(({ name }) => unpricedModels.includes(name));
  const customPriced = byModel.filter(({ name }) => Object.hasOwn(prices, name));
  if (unpriced.length + customPriced.length === 0) return null;
  const folded = [...unpriced.slice(MAX_UNFOLDED_COUNT), ...customPriced];
  return (
    <Card title="Model prices" aside="Dollars per million tokens. They also apply to past requests">
      {unpriced.slice(0, MAX_UNFOLDED_COUNT).map((model) => (
        <PriceForm key={model.name} model={model} />
      ))}
      {folded.length > 0 && (
        <details>
          <summary className="item">
            {unpriced.length > 0
              ? formatCount(folded.length, 'more model')
              : `${formatCount(folded.length, 'price')} that you have set`}
          </summary>
          {folded.map((model) => (
            <PriceForm
              key={model.name}
              model={model}
              price={customPriced.includes(model) ? prices[model.name] : undefined}
            />
          ))}
        </details>
      )}
    </Card>
  );
}

function PriceForm({ model, price }: { model: NamedSavingsTotals; price?: Price }) {
  const change = useSettingChange(`prices.${model.name}`);
  const [texts, setTexts] = useState(() =>
    Object.fromEntries(FIELD_NAMES.map((name) => [name, `${price?.[name] ?? ''}`])),
  );
  const filledTexts = Object.entries(texts).filter(([, text]) => text.trim());
  return (
    <form
      className="item stack"
      aria-label={`Price of ${model.name}`}
      onSubmit={(event) => {
        event.preventDefault();
        change.mutate({ text: JSON.stringify(Object.fromEntries(filledTexts)) });
      }}
    >
      <div>
        <h3>{model.name}</h3>
        {!price && (
          <p className="muted">
            No known price, so the dollars exclude its {formatCount(model.requests, 'request')}. By its token usage, the
            result is
            {formatBillChange(model.netShare)}.
          </p>
        )}
      </div>
      <div className="row price-fields">
        {FIELD_NAMES.map((name) => {
          const isRequired = name === 'input' || name === 'output';
          return (
            <label key={name}>
              {FIELD_LABELS[name]}
              <input
                inputMode="decimal"
                required={isRequired}
                placeholder={isRequired ? undefined : 'As input'}
                value={texts[name]}
                onChange={({ target }) => setTexts({ ...texts, [name]: target.value })}
              />
            </label>
          );
        })}
        <button type="submit" className="button primary">
          Save
        </button>
        {price && (
          <button type="button" className="button" onClick={() => change.mutate({})}>
            Remove
          </button>
        )}
      </div>
      <ErrorNotice error={change.error} />
    </form>
  );
}
