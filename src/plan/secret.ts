import type { CheckedTarget } from '../check/checked.ts';
import { hashedOutput } from '../check/masks.ts';
import { form } from '../sql/build.ts';
import type { Dialect } from '../sql/dialect.ts';
import type { Gate } from './loads/strategy.ts';

export const secretVariable = 'MAPWRIGHT_MASK_SECRET';

/** The secret belongs to the session, so no statement, plan or file holds it. */
export const secret = {
  duckdb: "nullif(getvariable('mapwright_mask_secret'), '')",
  postgres: "nullif(current_setting('mapwright.mask_secret', true), '')",
  spark: "(select max(nullif(value, '')) from mapwright_secret)",
};

export const needsSecret = (target: CheckedTarget): boolean => hashedOutput(target) !== undefined;

export const noSecret: Gate = {
  when: form('$1 is null', form(secret)),
  message: `A column is masked with \`hash\`, and ${secretVariable} is empty or not set.`,
  hint: 'Set it to a long random text, the same for every run.',
};

/** What the header of a file says, since whoever runs it must give the session its secret. */
export function secretNote({ name }: Dialect, file: 'model' | 'load'): string[] {
  const needs = 'It needs the secret of the `hash` mask';
  if (name === 'duckdb')
    return [
      `${needs}. In the DuckDB shell, first run:`,
      `set variable mapwright_mask_secret = getenv('${secretVariable}');`,
    ];
  if (name === 'spark' || name === 'databricks')
    return [
      `${needs}. In the same session, first run:`,
      `create temporary view mapwright_secret as select ${name === 'spark' ? "'THE SECRET'" : "secret('SCOPE', 'KEY')"} as value;`,
    ];
  return [
    file === 'load'
      ? `${needs}, which psql takes from the environment variable ${secretVariable}.`
      : `${needs}, in the session's setting mapwright.mask_secret.`,
  ];
}

/** Without the variable, a secret that the session has stays. `psql -e` would print the statement with its value. */
const fromEnvironment = String.raw`\getenv mapwright_secret ${secretVariable}
\if :{?mapwright_secret}
\set mapwright_echo :ECHO
\set ECHO none
select set_config('mapwright.mask_secret', :'mapwright_secret', false) is null as mapwright_secret \gset
\set ECHO :mapwright_echo
\unset mapwright_secret
\endif
`;

/** The lines by which a script takes the secret, where the engine's usual client can be told to. */
export const takeSecret = ({ name }: Dialect): string[] => (name === 'postgres' ? [fromEnvironment] : []);
