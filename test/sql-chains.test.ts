import { expect, test } from 'vitest';
import { NULL, select } from '../src/sql/build.ts';
import { duckdb } from '../src/sql/duckdb/dialect.ts';
import { postgres } from '../src/sql/postgres/dialect.ts';
import { printerFor } from '../src/sql/print.ts';

test('a long chain of named queries is cut where the engine plans it slowly', () => {
  const query = select([NULL], { with: [{ name: 'cut', query: select([NULL], {}), planApart: true }] });
  expect(printerFor(postgres).statement(query)).toContain('cut as materialized (');
  expect(printerFor(duckdb).statement(query)).toContain('cut as (');
});
