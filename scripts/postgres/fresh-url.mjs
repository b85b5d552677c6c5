// Prints the URL of a new, empty database on the server that TEST_POSTGRES_URL names.
import { createDatabase } from './databases.mjs';

const { TEST_POSTGRES_URL } = process.env;
if (!TEST_POSTGRES_URL) throw new Error('Set TEST_POSTGRES_URL. `node scripts/with-postgres.mjs` starts a server.');
console.log((await createDatabase(TEST_POSTGRES_URL)).url);
