import { MapwrightError } from '../../model/errors.ts';
import { quoteText } from '../../sql/duckdb/quote.ts';
import { notAQuery, type Session } from '../warehouse.ts';

interface Parsed {
  readonly error_type?: string;
  readonly error_message?: string;
  readonly statements?: readonly unknown[];
}

/** A WITH clause can hold a COPY, INSERT, UPDATE, DELETE or MERGE, each of which parses to a node named like this. */
const writingNode = /"type":"[A-Z_]+_QUERY_NODE"/;

/** Throws unless the SQL is one query. It is only parsed, because preparing some statements already acts on them. */
export async function requireQuery(session: Session, sql: string): Promise<void> {
  const explained = sql.replace(/^\s*explain\s+(?:analy[sz]e\s+)?/i, '');
  const tree = (await session.query(`select json_serialize_sql(${quoteText(explained)})`)).rows[0]?.[0] ?? '{}';
  const { error_type, error_message, statements }: Parsed = JSON.parse(tree);
  if (error_type === 'parser') throw new MapwrightError(error_message ?? 'The query cannot be parsed.');
  if (!statements || writingNode.test(tree)) {
    throw notAQuery('Write a SELECT, DESCRIBE, SHOW or SUMMARIZE. A PIVOT must list its values with IN.');
  }
  if (statements.length !== 1) throw new MapwrightError(`Expected one query, but found ${statements.length}.`);
}
