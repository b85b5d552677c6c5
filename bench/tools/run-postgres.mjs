// The process that `plainPostgres` times: the driver and nothing else.
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import pg from 'pg';
import { from as copyFrom } from 'pg-copy-streams';

const [sql, file] = process.argv.slice(2);
const client = new pg.Client(process.env.BENCH_URL);
await client.connect();
await (file ? pipeline(createReadStream(file), client.query(copyFrom(sql))) : client.query(sql));
await client.end();
