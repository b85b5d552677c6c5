import { readFileSync } from 'node:fs';
import { GoogleAuth, type JWTInput } from 'google-auth-library';
import { MapwrightError, messageOf } from '../model/errors.ts';
import { type Access, type Fetch, patientFetch, quoting, type Service, tokenIn } from './http.ts';

const google: Service = {
  name: 'Google',
  urlVariable: 'MAPWRIGHT_GOOGLE_URL',
  isThrottled: (body) => /"(?:userR|r)ateLimitExceeded"/.test(body),
};

const keyVariable = 'GOOGLE_APPLICATION_CREDENTIALS';
const tokenVariable = 'GOOGLE_OAUTH_ACCESS_TOKEN';
const scope = 'https://www.googleapis.com/auth/drive.readonly';
const spreadsheetType = 'application/vnd.google-apps.spreadsheet';
const xlsxType = 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet';

interface Identity {
  readonly token: string;
  readonly account?: string;
  /** The project that is charged, which Drive asks of a person's credentials. */
  readonly quotaProject?: string;
}

interface Answer {
  readonly mimeType?: string;
  readonly trashed?: boolean;
  readonly error?: { readonly message?: string; readonly errors?: readonly { readonly reason?: string }[] };
}

function readKey(path: string): JWTInput {
  try {
    return { ...JSON.parse(readFileSync(path, 'utf8')) };
  } catch (error) {
    // Either error would quote the key, if the variable or the file holds it.
    const fault = error instanceof SyntaxError ? 'is not JSON' : 'cannot be read';
    throw new MapwrightError(`The file that ${keyVariable} names ${fault}.`, 'Set it to the path of a JSON key.');
  }
}

/** The library's own search for credentials is not used, because it calls the metadata server of a cloud. */
async function signIn(access: Access, fetch: Fetch): Promise<Identity> {
  const given = tokenIn(access, tokenVariable);
  if (given) return { token: given };
  const path = access.variables[keyVariable];
  if (!path) {
    const hint = `Set ${keyVariable} to the path of a service account's JSON key, or ${tokenVariable} to a token.`;
    throw new MapwrightError('There are no credentials for Google.', hint);
  }
  const key = readKey(path);
  // The other types lead the library to further servers, a cloud's metadata server among them.
  if (key.type !== 'service_account' && key.type !== 'authorized_user') {
    const message = `The file that ${keyVariable} names holds neither a service account's key nor a user's credentials.`;
    throw new MapwrightError(message, `Get an access token with it, and put that in ${tokenVariable}.`);
  }
  try {
    const client = new GoogleAuth({ scopes: scope }).fromJSON(key, {
      transporterOptions: { fetchImplementation: fetch, retryConfig: { shouldRetry: () => false } },
    });
    const { token } = await client.getAccessToken();
    return { token: token ?? '', account: key.client_email, quotaProject: key.quota_project_id };
  } catch (error) {
    throw new MapwrightError(
      `Signing in to Google failed${quoting(messageOf(error), key.refresh_token)}`,
      `Check the file that ${keyVariable} names, and this machine's clock.`,
    );
  }
}

async function answerOf(response: Response): Promise<Answer> {
  return Object(await response.json().catch(() => ({})));
}

async function refusal(response: Response, { token, account = 'the account' }: Identity): Promise<MapwrightError> {
  const { error } = await answerOf(response);
  if (error?.errors?.[0]?.reason === 'exportSizeLimitExceeded') {
    const hint = 'Remove images and tabs that hold no mappings, or split it into several spreadsheets.';
    return new MapwrightError('The spreadsheet is larger than the 10 MB that Google exports.', hint);
  }
  const hints: Readonly<Record<number, string>> = {
    401: 'The credentials are wrong, or have expired.',
    403: `Enable the Drive API, give the credentials the scope drive.readonly, and let ${account} download the file.`,
    404: `Check the link, and share the spreadsheet with ${account}.`,
  };
  const { status } = response;
  return new MapwrightError(`Google refused (HTTP ${status})${quoting(error?.message, token)}`, hints[status]);
}

/** The bytes that Drive gives for a spreadsheet as xlsx. */
export async function downloadSpreadsheet(id: string, access: Access): Promise<Uint8Array> {
  const fetch = patientFetch(google, access);
  const identity = await signIn(access, fetch);
  const { token, quotaProject } = identity;
  const headers = { authorization: `Bearer ${token}`, ...(quotaProject && { 'x-goog-user-project': quotaProject }) };
  const get = async (rest: string) => {
    const response = await fetch(`https://www.googleapis.com/drive/v3/files/${id}${rest}`, { headers });
    if (!response.ok) throw await refusal(response, identity);
    return response;
  };

  const { mimeType = 'unknown', trashed } = await answerOf(
    await get('?fields=mimeType,trashed&supportsAllDrives=true'),
  );
  if (trashed) throw new MapwrightError('The spreadsheet is in the trash.', 'Restore it, or link to its successor.');
  if (mimeType !== spreadsheetType && mimeType !== xlsxType)
    throw new MapwrightError(`The file is not a spreadsheet: its type is ${mimeType}.`, 'Check the link.');
  // An uploaded workbook opens in Sheets under the same kind of link, but cannot be exported.
  const content = await get(
    mimeType === xlsxType ? '?alt=media&supportsAllDrives=true' : `/export?mimeType=${encodeURIComponent(xlsxType)}`,
  );
  return new Uint8Array(await content.arrayBuffer());
}
