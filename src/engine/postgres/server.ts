import { MapwrightError } from '../../model/errors.ts';

const oldestVersion = 15;

const settings = {
  // Results must not depend on how the server, the database or the role is set up.
  TimeZone: 'UTC',
  DateStyle: 'ISO, YMD',
  IntervalStyle: 'postgres',
  extra_float_digits: '3',
  bytea_output: 'hex',
  standard_conforming_strings: 'on',
  transform_null_equals: 'off',
  client_encoding: 'UTF8',
  client_min_messages: 'error',
  // Compiling the wide expressions of a load takes longer than running them.
  jit: 'off',
  work_mem: '128MB',
  // Taken only as temporary tables grow.
  temp_buffers: '256MB',
};

/** Sets a session up, and selects what `requireSupported` takes. */
export function setupSql(readOnly: boolean): string {
  return [
    ...Object.entries(settings).map(([name, value]) => `set ${name} = '${value}'`),
    ...(readOnly ? ['set default_transaction_read_only = on'] : []),
    // The server then notices that a run was killed, and frees its locks. Windows and old servers cannot.
    `select set_config('client_connection_check_interval', '1s', false)
     where current_setting('client_connection_check_interval', true) = '0' and version() !~* 'visual c|msvc|mingw|windows'`,
    "select current_setting('server_version'), current_setting('server_encoding')",
  ].join(';\n');
}

export function requireSupported(version: string, encoding: string): void {
  if (Number.parseInt(version, 10) < oldestVersion) {
    throw new MapwrightError(
      `This server runs Postgres ${version}, and Mapwright needs ${oldestVersion} or later.`,
      'Upgrade the server.',
    );
  }
  if (encoding !== 'UTF8') {
    throw new MapwrightError(
      `This database is encoded in ${encoding}, and Mapwright needs UTF8.`,
      "Use a database that was created with ENCODING 'UTF8'.",
    );
  }
}
