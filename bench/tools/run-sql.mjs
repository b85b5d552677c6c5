// The process that `plainSql` times: the driver and nothing else.
import { readFileSync } from 'node:fs';
import { withDatabase } from '../lib/duckdb.mjs';

const [database, script] = process.argv.slice(2);
await withDatabase(database, (connection) => connection.run(readFileSync(script, 'utf8')));
