import { MapwrightError } from '../../model/errors.ts';

export const isPostgresUrl = (text: string) => /^postgres(?:ql)?:\/\//i.test(text);

/** It never quotes the URL: in one that is malformed, the password could be anywhere. */
export function malformedUrl(origin = 'The URL of the warehouse'): MapwrightError {
  return new MapwrightError(
    `${origin} is not a valid Postgres URL.`,
    'Write postgres://USER:PASSWORD@HOST:PORT/DATABASE, and percent-encode any of @ / ? # % in the password.',
  );
}

export function isWellFormed(url: string): boolean {
  // After a bare `/`, `?` or `#`, part of a password would be taken for the host, the port or the database.
  const strayAt = /^[^/]*\/\/[^/?#]*[/?#].*@/s;
  // A socket's URL has a user and no host, which the standard parser refuses.
  return isPostgresUrl(url) && !strayAt.test(url) && !url.includes('#') && URL.canParse(url.replace('@/', '@host/'));
}
