import { fileURLToPath } from 'node:url';
import { write } from '../lib/files.mjs';

/** A floor: the same engine and driver as Mapwright, with no checks. */
export function plainSql(name, dir, database, sql) {
  return {
    name,
    command: [process.execPath, fileURLToPath(new URL('run-sql.mjs', import.meta.url)), database, 'script.sql'],
    cwd: dir,
    setup: () => write(dir, 'script.sql', sql),
  };
}
