import pg from 'pg';
import { DataError, MapwrightError, messageOf } from '../../model/errors.ts';
import { withoutPasswords } from '../../model/passwords.ts';

/** What Postgres said. Its detail is left out where it would quote a row, which may be personal. */
export function engineError({ message, detail, hint, code = '' }: pg.DatabaseError): MapwrightError {
  if (code === '54011' || (code === '54000' && message.startsWith('row is too big'))) {
    return new MapwrightError(
      `This target is too wide for Postgres: ${message}.`,
      'Split it into narrower targets that share a key.',
    );
  }
  const quotesData = code.startsWith('22') || code.startsWith('23');
  return new (quotesData || code.startsWith('P0') ? DataError : MapwrightError)(
    message,
    [quotesData ? undefined : detail, hint].filter(Boolean).join('\n') || undefined,
  );
}

/** Whether the connection outlives this error. The severity would tell, but it is in the server's language. */
export function isRefusal(error: unknown): error is pg.DatabaseError {
  return error instanceof pg.DatabaseError && !/^(?:57P|25P0[34]|08(?!P))/.test(error.code ?? '');
}

function causeOf(error: unknown): string {
  // A host with several addresses fails with one error for each, and no message of its own.
  const cause = error instanceof AggregateError ? error.errors[0] : error;
  return withoutPasswords(messageOf(cause)).replace(/\.$/, '');
}

export function lostConnection(error: unknown): MapwrightError {
  return new MapwrightError(
    `The connection to Postgres was lost: ${causeOf(error)}.`,
    'Postgres undoes what was not committed. Run again when the server can be reached.',
  );
}

export function connectingError({ host, port }: pg.Client, error: unknown): MapwrightError {
  const cause = causeOf(error);
  return new MapwrightError(
    `Cannot connect to Postgres at ${withoutPasswords(host)}:${port}: ${
      /client password must be/.test(cause) ? 'the server asks for a password, and none was given' : cause
    }.`,
    'Check the URL, and that the server is running.',
  );
}
