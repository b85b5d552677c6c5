import { type ServiceError, status } from '@grpc/grpc-js';
import { DataError, MapwrightError } from '../../model/errors.ts';
import { AlreadyExists, WriteConflict } from '../warehouse.ts';
import { decode, type Messages } from './protocol.ts';
import type { SparkAddress } from './url.ts';

/** A table, view, schema or file that a statement names is not there. */
export class NotFound extends MapwrightError {}

const longestMessage = 1_000;
const conflict = /\b(?:Concurrent(?:Append|Delete\w+|Transaction|Write)|MetadataChanged|ProtocolChanged)Exception\b/;
const conflictCondition = /^DELTA_(?:CONCURRENT_|METADATA_CHANGED|PROTOCOL_CHANGED)/;
const exists = /^(?:TABLE_OR_VIEW|VIEW|SCHEMA|DELTA_TABLE)_ALREADY_EXISTS$/;

/** The classes of SQLSTATE that speak of a statement, and not of the rows that it met. */
const aboutStatement = /^(?:0A|2B|3[DF]|42|5[347]|HY|F0)/;

/** What Spark itself says of an error. One that a proxy or the network caused has none. */
export function infoOf({ metadata }: ServiceError): Messages['ErrorInfo'] | undefined {
  const [bytes] = metadata?.get('grpc-status-details-bin') ?? [];
  if (!(bytes instanceof Uint8Array)) return undefined;
  const found = decode('Status', bytes).details?.find(({ type }) => type.endsWith('.ErrorInfo'));
  return found && decode('ErrorInfo', found.value);
}

/** Without the plan, the statement and the stack that Spark appends. */
function shortened(details: string): string {
  const [said = ''] = details.split(/\s*SQLSTATE: \w{5}|\n+== SQL|\n\s+at [\w$.]+\(|\n+JVM stacktrace|;\n['+:A-Z]/);
  const message = said.replace(/^(?:[\w.]+Exception: )*(?:\[USER_RAISED_EXCEPTION\] )?/, '').trim();
  return message.length > longestMessage ? `${message.slice(0, longestMessage)}…` : message;
}

/** What fails in a subquery reaches the client as an error that only wraps it. */
export const saysNothing = (details = '') => /^(?:Exception thrown in awaitResult:?)?$/.test(shortened(details));

const noDelta = () =>
  new MapwrightError(
    'This Spark has no Delta Lake, which Mapwright keeps its tables in.',
    'Start it with the Delta package, its session extension and its catalog. See docs/spark.md.',
  );

function refusal(details: string, { reason = '', facts = {} }: Messages['ErrorInfo']): MapwrightError {
  const condition = facts.errorClass ?? /^\[([A-Z_.]+)\]/.exec(details)?.[1] ?? '';
  const message = shortened(details) || `Spark failed with ${reason}.`;
  if (conflict.test(`${reason} ${facts.classes}`) || conflictCondition.test(condition)) {
    return new WriteConflict(message.split('\n')[0] ?? message);
  }
  if (exists.test(condition)) return new AlreadyExists(message);
  if (/^(?:TABLE_OR_VIEW|SCHEMA|CATALOG|PATH)_NOT_FOUND$/.test(condition)) return new NotFound(message);
  if (/^INVALID_HANDLE\.SESSION_/.test(condition)) {
    return new MapwrightError('Spark has ended the session, or was restarted.', 'Run again.');
  }
  if (/^INVALID_HANDLE\.OPERATION_/.test(condition)) {
    return new MapwrightError(
      'The connection to Spark broke, and the statement could not be taken up again.',
      'Run again.',
    );
  }
  if (condition === 'OPERATION_CANCELED') return interrupted();
  if (condition === 'TASK_WRITE_FAILED' || message === 'No space left on device') {
    const hint = "The store may be full, or refuse the write. The server's log has the cause.";
    return new DataError(message, hint, new MapwrightError('Spark could not write its files.', hint));
  }
  const lacksDelta = condition === 'DATA_SOURCE_NOT_FOUND' && /: delta\b/i.test(message);
  if (lacksDelta || condition.startsWith('DELTA_CONFIGURE_SPARK_SESSION')) return noDelta();
  return new (aboutStatement.test(facts.sqlState ?? '') ? MapwrightError : DataError)(message);
}

export const interrupted = () => new MapwrightError('The statement was interrupted.');

export function engineError(error: ServiceError, address: SparkAddress, wasReached: boolean): MapwrightError {
  const { host, port, token, secure, headers } = address;
  // A proxy may repeat the headers that it refuses.
  const secrets = [token, headers.get('authorization')].flatMap((secret) => secret ?? []);
  const details = secrets.reduce((text, secret) => text.replaceAll(secret, '***'), error.details ?? error.message);
  const info = infoOf(error);
  if (info) return refusal(details, info);
  const cause = shortened(
    details.replace(/^No connection established\. Last error: (?:Error: )?|\s*Resolution note:.*/gs, ''),
  )
    .replace(/\s+/g, ' ')
    .replace(/\.$/, '');
  if (error.code === status.UNAUTHENTICATED || error.code === status.PERMISSION_DENIED) {
    return new MapwrightError(
      `Spark at ${host}:${port} ${token ? 'refused the token' : 'asks for a token, and none was given'}: ${cause}.`,
      'Give a valid one in the URL: sc://HOST:PORT/;token=TOKEN.',
    );
  }
  // The server sends an error of the JVM itself with nothing but its message.
  if (wasReached && error.code === status.UNKNOWN) {
    return new DataError(
      `Spark failed: ${cause}.`,
      "See the server's log. A Delta that is built for another version of Spark fails like this.",
    );
  }
  if (wasReached) {
    return new MapwrightError(
      `The connection to Spark was lost: ${cause}.`,
      'Run again when the server can be reached.',
    );
  }
  return new MapwrightError(
    `Cannot connect to Spark at ${host}:${port}: ${error.code === status.DEADLINE_EXCEEDED ? 'it does not answer' : cause}.`,
    `Check the URL, and that a Spark Connect server is running there. ${
      secure
        ? 'To trust a private certificate authority, name its file in NODE_EXTRA_CA_CERTS.'
        : 'If it takes TLS, add /;use_ssl=true.'
    }`,
  );
}
