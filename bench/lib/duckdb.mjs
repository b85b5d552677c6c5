import { DuckDBInstance } from '@duckdb/node-api';

/** Closes the file afterwards, since a contender cannot open it while this process holds its lock. */
export async function withDatabase(path, action) {
  const instance = await DuckDBInstance.create(path, { autoinstall_known_extensions: 'false' });
  const connection = await instance.connect();
  try {
    return await action(connection);
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}

/** Independent of row order, and of types that print alike, such as decimals of different precision. */
export async function checksum(connection, tables, columns) {
  const row = columns.map((column) => `coalesce(cast(${column} as varchar), '<null>')`).join(', ');
  let rows = 0n;
  let sum = 0n;
  for (const table of tables) {
    const hash = `hash(concat_ws('|', '${table}', ${row}))`;
    const reader = await connection.runAndReadAll(`select count(*), coalesce(sum(${hash}), 0) from ${table}`);
    const [[count, total]] = reader.getRows();
    rows += count;
    sum += total;
  }
  return `${rows} rows, hash ${BigInt.asUintN(64, sum).toString(16)}`;
}
