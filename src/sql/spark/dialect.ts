import { form } from '../build.ts';
import type { Dialect } from '../dialect.ts';
import { type Fencing, withFences } from '../fences.ts';
import { isBareName } from '../keywords.ts';
import { sparkSpelling, sparkWindow } from './forms.ts';
import { quoteName, quoteText, withTextsKept } from './quote.ts';
import { sparkGrammar } from './statements.ts';
import { sparkLiteral, sparkType } from './types.ts';

/** Words that Spark reserves, or reads as something else than a column, beside those of the other dialects. */
const reserved = new Set(
  'call current_path escape execute filter minus recursive sql unknown within cluster distribute sort'.split(' '),
);

const fencing: Fencing = {
  spelling: sparkSpelling,
  mostReads: () => 100,
  fence: (value) => form('explode(array($1))', value),
};

export const spark: Dialect = {
  name: 'spark',
  can: {
    swapsTables: false,
    updatesInPlace: true,
    needsStatistics: false,
    insertsSerially: false,
    loopsOverTables: false,
    locksNames: false,
    transactions: false,
    stagesInTransaction: false,
    spreadsRows: false,
    readsFiles: true,
    arrays: true,
    rangeFrames: true,
    padsText: false,
    sharesWarehouse: true,
    tryCast: false,
    decimalNaN: false,
    ignoresNulls: true,
    distinctWindows: false,
  },
  defaultSchema: 'default',
  temporarySchema: '',
  identifier: (name) => (isBareName(name) && !reserved.has(name) ? name : quoteName(name)),
  text: quoteText,
  written: withTextsKept,
  type: sparkType,
  literal: sparkLiteral,
  spelling: sparkSpelling,
  window: sparkWindow,
  items: (array) => `lateral inline(transform(${array}, (_item, _at) -> (_item, _at + 1)))`,
  forPlanner: (chain) => withFences(chain, fencing),
  grammar: sparkGrammar,
  modelsOnly: true,
  begin: 'begin',
  sessionSettings: [
    "set time zone 'UTC'",
    'set spark.sql.ansi.enabled = true',
    // The default, from which the types of quotients follow.
    'set spark.sql.decimalOperations.allowPrecisionLoss = true',
    // Defaults that clusters often change. With `dynamic`, a table would keep the partitions that have lost all their rows.
    'set spark.sql.sources.partitionOverwriteMode = static',
    'set spark.sql.files.ignoreCorruptFiles = false',
    'set spark.sql.files.ignoreMissingFiles = false',
    'set spark.sql.legacy.timeParserPolicy = corrected',
    'set spark.sql.caseSensitive = false',
    'set spark.sql.parser.escapedStringLiterals = false',
    'set spark.sql.timestampType = timestamp_ltz',
    // Each named query of a chain takes a few passes, and the default allows 100.
    'set spark.sql.analyzer.maxIterations = 10000',
  ],
};

/** Its SQL warehouses take only a few settings, under names of their own. */
export const databricks: Dialect = {
  ...spark,
  name: 'databricks',
  modelsOnly: false,
  sessionSettings: ["set time zone 'UTC'", 'set ansi_mode = true'],
};
