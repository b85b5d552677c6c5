import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { readDdl } from '../../formats/ddl/read.ts';
import { MapwrightError } from '../../model/errors.ts';
import { declaredSources } from './declared-sources.ts';
import type { Importer } from './importers.ts';

/** Just below the longest text that Node.js can hold. */
const mostMiB = 500;

export const importDdl: Importer = async (request) => {
  const { from, label, dialect } = request;
  if (statSync(from).size > mostMiB * 2 ** 20)
    throw new MapwrightError(
      `${label} is larger than ${mostMiB} MiB.`,
      'Dump it without rows: `pg_dump --schema-only` or `mysqldump --no-data`.',
    );
  const bytes = readFileSync(from);
  const text = legacyHookDecode(bytes);
  if (text.slice(0, 100).includes('\0'))
    throw new MapwrightError(
      `${label} is not a script in UTF-8, or in UTF-16 with a byte order mark.`,
      "Save it with the encoding UTF-8. For an archive of pg_dump's, run `pg_restore --schema-only -f schema.sql` on it.",
    );

  return readDdl(label, text, { dialect, damaged: !isUtf8(bytes), declared: await declaredSources(request) });
};
