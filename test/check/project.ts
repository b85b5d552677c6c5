import { check, type Diagnostic } from '../../src/index.ts';
import { duckdb } from '../support/engines.ts';
import { inSandbox } from '../support/sandbox.ts';

const shop = `name: shop
params:
  since: { type: date, default: 2026-01-01 }
codes:
  method: { card: Card, cash: Cash }
units:
  cent: 0.01 USD
concepts:
  Open Order: { on: erp.orders, rule: status = 'open' }
sources:
  erp.orders:
    label: Order
    key: [order_id]
    columns:
      order_id: integer
      customer_id: { type: integer, references: crm.customers.id }
      status: { type: text(20), label: State }
      placed_at: timestamptz
      due: date
      unit_price: { type: "decimal(10,2)", label: Price }
      quantity: integer
  crm.customers:
    key: [id]
    columns:
      id: integer
      name: text
      standing: { type: text, label: Status }
      country: { type: text, references: ref.countries.code }
  ref.countries:
    key: [code]
    columns: { code: text, name: text }
  erp.payments:
    columns:
      order_id: { type: integer, references: erp.orders.order_id }
      amount: { type: "decimal(10,2)", unit: USD }
      fee: { type: integer, unit: cent }
      tries: integer
      method: { type: text, codes: method }
  erp.shipments:
    columns:
      sender: { type: integer, references: crm.customers.id }
      receiver: { type: integer, references: crm.customers.id }
`;

/** Reads everything of the target `out`, so that a mistake in it has the chance to cascade. */
const below = `targets:
  copy: { from: out }
  below:
    from: copy
    inherit: true
    columns:
      shown: concat(x, 1)
`;

const indented = (text: string, depth: number) => text.replace(/^/gm, ' '.repeat(depth));

/** A whole file, the keys of the target `out`, or only its columns. It reads `erp.orders` unless it says otherwise. */
function modelFile(text: string): string {
  if (/^(sources|targets|codes|units|concepts|metrics|products|functions|tests):/.test(text)) return text;
  const keys = /^(from|steps|columns|key|load|checks|inherit):/.test(text) ? text : `columns:\n${indented(text, 2)}`;
  return `targets:\n  out:\n${indented(/^from:/m.test(keys) ? keys : `from: erp.orders\n${keys}`, 4)}`;
}

/** Gives the folder of the shop with one more file. A target `out` must have a column `x`. */
export function inShop<T>(text: string, work: (project: { dir: string }) => T | Promise<T>): Promise<T> {
  return inSandbox(duckdb, async ({ project, write }) => {
    const model = modelFile(text);
    write('mapwright.yaml', shop);
    write('model/case.yaml', `${model}\n`);
    if (/^ {2}out:/m.test(model)) write('model/below.yaml', below);
    return work(project);
  });
}

export const diagnose = (text: string): Promise<readonly Diagnostic[]> =>
  inShop(text, async (project) => (await check(project)).diagnostics);
