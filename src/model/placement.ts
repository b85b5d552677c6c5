import type { TableName } from './stored.ts';

/** Says where in a warehouse a dataset of some name lives. */
export type Placement = (dataset: string) => TableName & { readonly schema: string };

export const errorsSuffix = '__errors';

export const metaSchema = 'meta';

export function placement(defaultSchema: string, schemas: ReadonlyMap<string, string> = new Map()): Placement {
  return (dataset) => {
    const dot = dataset.lastIndexOf('.');
    const prefix = dataset.slice(0, Math.max(dot, 0));
    return {
      schema: schemas.get(prefix) ?? (prefix.replaceAll('.', '_') || defaultSchema),
      name: dataset.slice(dot + 1),
    };
  };
}

export function beside(table: TableName, suffix: string): TableName {
  return { ...table, name: table.name + suffix };
}
