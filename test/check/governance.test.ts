import { expect, test } from 'vitest';
import { checkProject } from '../../src/check/project.ts';
import { readYamlProject } from '../../src/formats/yaml/read.ts';
import { collectDiagnostics } from '../../src/model/diagnostic.ts';

const text = `
sources:
  sales:
    contract: { version: 1.10 }
    columns: { amount: { type: integer, unit: USD }, quantity: { type: integer, unit: item } }
targets:
  unordered: { from: sales }
  needed: { from: sales, order: 9 }
  waits: { from: needed, order: 1 }
  early:
    from: sales
    order: 2
    approved_by: Kim
    owner: ~
    reviewed_by: null
    columns: { amount: { reviewed_by: Ada } }
metrics:
  price: { from: waits, rule: sum(amount) / sum(quantity) }
products:
  board: { metrics: [price], datasets: [early] }
`;

const { report, sorted } = collectDiagnostics();
const project = checkProject(readYamlProject([{ path: 'mapwright.yaml', text }], report), report);

test('`order` sorts targets where dependencies leave a choice', () => {
  expect(project.targets.map(({ name }) => name)).toEqual(['early', 'needed', 'waits', 'unordered']);
});

test('the checked model keeps contracts, reviews, metrics and products', () => {
  expect(sorted()).toEqual([]);
  expect(project.sources[0]?.definition.contract).toEqual({ version: '1.10' });
  expect(project.targets[0]?.definition).toMatchObject({ approvedBy: 'Kim', columns: [{ reviewedBy: 'Ada' }] });
  expect(project.targets[0]?.definition).not.toHaveProperty('owner');
  expect(project.targets[0]?.definition).not.toHaveProperty('reviewedBy');
  expect(project.products).toMatchObject([
    { metrics: [{ dataset: { name: 'waits' }, unit: { name: 'USD/item' } }], datasets: [{ name: 'early' }] },
  ]);
});
