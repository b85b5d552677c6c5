import { withTextsKept } from '../../sql/spark/quote.ts';
import { notAQuery, type Rows, type Session } from '../warehouse.ts';
import { arrowOf, rowsOf } from './cells.ts';
import type { Connection } from './connection.ts';
import { interrupted } from './engine-error.ts';
import type { Frame } from './protocol.ts';
import { isQuery, splitStatements } from './statements.ts';
import { TemporaryTables } from './temporary-tables.ts';

const tableName = '(\\w+|`(?:[^`]|``)+`)';
const creation = new RegExp(`^create\\s+(?:or\\s+replace\\s+)?temporary\\s+table\\s+${tableName}\\s+as\\b`, 'i');
const removal = new RegExp(`^drop\\s+temporary\\s+table\\s+(?:if\\s+exists\\s+)?${tableName}$`, 'i');

const unquoted = (name: string) => (name.startsWith('`') ? name.slice(1, -1).replaceAll('``', '`') : name);

export class SparkSession implements Session {
  readonly connection: Connection;
  readonly temporary: TemporaryTables;
  /** What works for this session outside the server, and must stop with it. */
  readonly helpers = new Set<Pick<Session, 'interrupt'>>();
  readonly #onClose: () => void;
  #interruptions = 0;

  constructor(connection: Connection, onClose: () => void) {
    this.connection = connection;
    this.temporary = new TemporaryTables(connection);
    this.#onClose = onClose;
  }

  async *#rows(relation: Frame): AsyncGenerator<Rows> {
    for await (const { batch } of this.connection.run({ relation })) if (batch) yield rowsOf(batch.arrow);
  }

  /** A command is run at once and answers with its rows. Anything else is answered with a plan, still to be run. */
  async *#command(input: Frame): AsyncGenerator<Rows> {
    const responses = await this.connection.all({ command: { statement: { input } } });
    const relation = responses.find(({ outcome }) => outcome)?.outcome?.relation;
    if (relation?.local?.arrow?.length) yield rowsOf(relation.local.arrow);
    else if (relation?.sql) yield* this.#rows(input);
  }

  async *#run(text: string): AsyncGenerator<Rows> {
    const [created, dropped] = [creation.exec(text), removal.exec(text)];
    if (created?.[1])
      await this.temporary.create(unquoted(created[1]), { sql: { text: text.slice(created[0].length) } });
    else if (dropped?.[1]) await this.temporary.drop(unquoted(dropped[1]));
    else if (/^begin(?:\s+transaction)?$/i.test(text)) this.temporary.begin();
    else if (/^commit$/i.test(text)) this.temporary.commit();
    else if (/^rollback$/i.test(text)) await this.temporary.rollBack();
    else yield* isQuery(text) ? this.#rows({ sql: { text } }) : this.#command({ sql: { text } });
  }

  async execute(sql: string): Promise<void> {
    await this.query(sql);
  }

  async query(sql: string): Promise<Rows> {
    const before = this.#interruptions;
    let batches: Rows[] = [];
    for (const statement of splitStatements(sql)) {
      if (this.#interruptions !== before) throw interrupted();
      batches = [];
      for await (const batch of this.#run(statement)) batches.push(batch);
    }
    return { columns: batches[0]?.columns ?? [], rows: batches.flatMap(({ rows }) => rows) };
  }

  async *browse(sql: string): AsyncIterable<Rows> {
    const [statement = '', another] = splitStatements(withTextsKept(sql));
    if (another || !(isQuery(statement) || /^(?:explain|show|describe|desc)\b/i.test(statement))) {
      throw notAQuery('Write one SELECT, EXPLAIN, SHOW or DESCRIBE.');
    }
    let isEmpty = true;
    for await (const batch of this.#run(statement)) {
      isEmpty = false;
      yield batch;
    }
    if (isEmpty) yield { columns: [], rows: [] };
  }

  /** SET VARIABLE takes no parameter, so the key travels as a row. Kept first, it is in no plan that Spark shows. */
  async keepSecret(secret: string): Promise<void> {
    // A variable would be a constant in each plan, and Spark's web pages show those.
    await this.temporary.create('mapwright_secret_sent', { local: { arrow: arrowOf([[secret]], 1) } }, 1);
    await this.temporary.create(
      'mapwright_secret',
      { sql: { text: 'select c0 as value from mapwright_secret_sent' } },
      1,
    );
  }

  interrupt(): void {
    this.#interruptions++;
    for (const helper of this.helpers) helper.interrupt();
    this.connection.interrupt();
  }

  async close(): Promise<void> {
    this.interrupt();
    if (this.connection.isBorrowed) await this.temporary.dropAll().catch(() => undefined);
    await this.connection.close();
    this.#onClose();
  }
}
