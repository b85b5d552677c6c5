import { DataError, MapwrightError, messageOf } from '../../model/errors.ts';

/** What DuckDB said, without its error class, its echo of the SQL and its advice on reader options. */
export function engineError(error: unknown): MapwrightError {
  const [said = ''] = messageOf(error).split(/\n+(?:LINE \d+:|Possible (?:fixes|Solution)|Stack Trace:)/);
  const [message = '', ...rest] = said
    .replace(/^(?:Failed to [a-z ]+: )?(?:[A-Za-z ]+ Error: )?/, '')
    .split(/\n(?=Did you mean|Candidate )/);
  const aboutSql =
    /^(?:Failed to [a-z ]+: )?(?:Binder|Parser|Catalog|IO|Out of Memory|TransactionContext|Dependency|INTERRUPT) Error/.test(
      said,
    );
  return new (aboutSql ? MapwrightError : DataError)(message.trim(), rest.join('\n').trim() || undefined);
}
