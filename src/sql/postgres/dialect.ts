import { typeName } from '../../model/type.ts';
import { form, inBoth } from '../build.ts';
import type { Dialect } from '../dialect.ts';
import { type Fencing, withFences } from '../fences.ts';
import { isBareName } from '../keywords.ts';
import { inPieces } from '../pieces.ts';
import type { Form, Respelling, Sql } from '../tree.ts';
import { withBundles } from './bundles.ts';
import { detachDependents, reattachDependents } from './dependents.ts';
import { quoteName, quoteText } from './quote.ts';
import { seclude } from './seclude.ts';

const longestVarchar = 10_485_760;

/** A function takes at most 100 arguments, but an array has any number of items. */
const joining =
  (few: string, many: (...args: Sql[]) => Sql) =>
  (...args: Sql[]) =>
    args.length > 100 ? many(...args) : form(inBoth(few), ...args);

const concat = joining('concat($*)', (...texts) => form('concat(variadic array[$*])', ...texts));
const concatWith = joining('concat_ws($*)', (separator, ...texts) =>
  form('concat_ws($1, variadic $2)', separator, form('array[$*]', ...texts)),
);

function spelling(spelt: Form): Respelling | undefined {
  if (typeof spelt !== 'string') return spelt.postgres;
  return spelt === 'concat($*)' ? concat : spelt === 'concat_ws($*)' ? concatWith : spelt;
}

const fencing: Fencing = {
  spelling,
  mostReads: (written) => Math.max(100, 16 * written),
};

export const postgres: Dialect = {
  name: 'postgres',
  can: {
    swapsTables: false,
    updatesInPlace: true,
    needsStatistics: true,
    insertsSerially: true,
    loopsOverTables: true,
    locksNames: true,
    transactions: true,
    stagesInTransaction: true,
    spreadsRows: false,
    readsFiles: true,
    arrays: true,
    rangeFrames: true,
    padsText: false,
    sharesWarehouse: true,
    tryCast: false,
    decimalNaN: true,
    ignoresNulls: false,
    distinctWindows: false,
  },
  defaultSchema: 'public',
  temporarySchema: 'pg_temp',
  identifier: (name) => (isBareName(name) ? name : quoteName(name)),
  text: quoteText,
  spelling,
  type(type) {
    if (type.kind === 'text') return (type.length ?? Infinity) > longestVarchar ? 'text' : `varchar(${type.length})`;
    if (type.kind === 'null' || type.kind === 'unknown') return 'text';
    return type.kind === 'double' ? 'double precision' : typeName(type);
  },
  // One snapshot, so that what is counted and proved is what is loaded.
  begin: 'begin isolation level repeatable read',
  sessionSettings: [
    "set client_encoding = 'UTF8'",
    "set time zone 'UTC'",
    "set datestyle = 'ISO, YMD'",
    'set extra_float_digits = 1',
    'set standard_conforming_strings = on',
    'set jit = off',
    // A list of keys that outgrows it is searched from its start for each row.
    "set work_mem = '128MB'",
    'set client_min_messages = warning',
  ],
  dependents: { detach: detachDependents, reattach: reattachDependents },
  seclude,
  computeOnce: 'offset 0',
  forPlanner(chain) {
    const fenced = withFences(chain, fencing);
    // Postgres 15 does not find the fields of a row from inside a nested `with`.
    return withBundles(fenced) ?? inPieces(fenced);
  },
  planApart: 'materialized',
};
