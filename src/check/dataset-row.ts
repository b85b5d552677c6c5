import type { Text } from '../model/position.ts';
import type { CheckedDataset } from './checked.ts';
import { datasetNamed } from './context.ts';
import type { Row } from './row.ts';

/** Makes a dataset drive an empty row, for a rule that belongs to no target. An unknown name is reported. */
export function startAt(row: Row, name: Text): CheckedDataset | undefined {
  const dataset = datasetNamed(name, row.context);
  if (dataset) row.driving = row.scan(dataset).binding;
  return dataset;
}
