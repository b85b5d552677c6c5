import {
  Client,
  collectAllDataSourceRows,
  isFullDatabase,
  isFullPage,
  isHTTPResponseError,
  type PageObjectResponse,
} from '@notionhq/client';
import type { Renamer } from '../formats/sheet/roles.ts';
import type { Remote } from '../formats/yaml/shapes/sync.ts';
import { MapwrightError } from '../model/errors.ts';
import { nameKey } from '../model/names.ts';
import { compareTexts } from '../model/order.ts';
import { type Access, type Fetch, patientFetch, quoting, type Service, tokenIn } from './http.ts';
import { propertiesByHeader } from './notion-headers.ts';
import type { PageRow } from './notion-lines.ts';
import { propertyReader } from './notion-values.ts';

export interface NotionTable {
  readonly headers: readonly string[];
  /** The properties that have no meaning in a mapping sheet. */
  readonly unread: readonly string[];
  /** Oldest first. */
  readonly rows: readonly PageRow[];
}

const notion: Service = { name: 'Notion', urlVariable: 'MAPWRIGHT_NOTION_URL' };
const notionVersion = '2025-09-03';
const textless = ['files', 'button'];
const longestTimer = 2 ** 31 - 1;

const hints: Readonly<Record<number, string>> = {
  400: 'Check that the link is that of the database itself, not of a page or a linked view.',
  401: 'NOTION_TOKEN is wrong, or has been revoked.',
  403: 'Give the integration the capability to read content.',
  404: 'Check the link, and add the integration under Connections in the database and in those that it relates to.',
};

/** The SDK trusts any answer of success, such as the page on which a proxy asks to sign in. */
function onlyNotion(fetch: Fetch): Fetch {
  return async (url, init) => {
    const response = await fetch(url, init);
    const answer = await response
      .clone()
      .json()
      .catch(() => null);
    if (!response.ok || Object.hasOwn(answer ?? {}, 'object')) return response;
    throw new MapwrightError('The answer is not one that Notion gives.', 'Look for a proxy in between.');
  };
}

async function dataSourceOf(client: Client, { id, dataSource }: Remote): Promise<string> {
  const database = await client.databases.retrieve({ database_id: id });
  if (!isFullDatabase(database)) throw new MapwrightError('The database cannot be read.', hints[403]);
  if (database.in_trash) throw new MapwrightError('The database is in the trash.', 'Restore it.');
  const key = (text: string) => nameKey(text).replaceAll('-', '');
  const all = database.data_sources;
  const [chosen, other] = all.filter(({ id, name }) => !dataSource || [id, name].map(key).includes(key(dataSource)));
  if (chosen && !other) return chosen.id;
  if (all.length === 0) throw new MapwrightError('The database has no data source that can be read.', hints[404]);
  const named = dataSource ? ` named \`${dataSource}\`` : '';
  throw new MapwrightError(
    `The database has ${chosen ? 'several data sources' : 'no data source'}${named}.`,
    `Set \`data_source\` to the name or the id of one: ${all.map(({ id, name }) => `${name} (${id})`).join(', ')}.`,
  );
}

async function pagesOf(client: Client, dataSource: string): Promise<PageObjectResponse[]> {
  const pages: PageObjectResponse[] = [];
  for (const row of await collectAllDataSourceRows(client, { data_source_id: dataSource, page_size: 100 })) {
    if (isFullPage(row)) pages.push(row);
    else if (row.object === 'page') throw new MapwrightError(`The page ${row.id} cannot be read.`, hints[403]);
  }
  // Notion keeps the time of creation to the minute, and promises no order within one.
  const age = ({ created_time, id }: PageObjectResponse) => created_time + id;
  return pages.filter((page) => !page.in_trash && !page.is_archived).sort((a, b) => compareTexts(age(a), age(b)));
}

export async function readDatabase(remote: Remote, access: Access, rename: Renamer): Promise<NotionTable> {
  const auth = tokenIn(access, 'NOTION_TOKEN');
  if (!auth) {
    const hint = 'Create an internal integration in Notion, connect it to the database, and export its secret.';
    throw new MapwrightError('NOTION_TOKEN is not set.', hint);
  }
  const fetch = onlyNotion(patientFetch(notion, access));
  // Waiting is left to `fetch`, and the SDK's logger would write to standard output.
  const client = new Client({ auth, notionVersion, fetch, retry: false, timeoutMs: longestTimer, logger: () => {} });
  try {
    const dataSource = await dataSourceOf(client, remote);
    const schema = await client.dataSources.retrieve({ data_source_id: dataSource });
    const properties = Object.keys(schema.properties).sort();
    const chosen = propertiesByHeader(
      properties.filter((name) => !textless.includes(schema.properties[name]?.type ?? '')),
      rename,
    );
    const read = propertyReader(client);
    const rows: PageRow[] = [];
    for (const page of await pagesOf(client, dataSource)) {
      const cells = new Map<string, string>();
      for (const [header, name] of chosen) cells.set(header, await read(page, name));
      rows.push({ url: page.url, cells });
    }
    const unread = properties.filter((name) => ![...chosen.values()].includes(name));
    return { headers: [...chosen.keys()], unread, rows };
  } catch (error) {
    if (isHTTPResponseError(error)) {
      const { status, message } = error;
      throw new MapwrightError(`Notion refused (HTTP ${status})${quoting(message, auth)}`, hints[status]);
    }
    if (error instanceof Error && error.message.includes('cannot make progress')) {
      const message = 'More rows were created in one minute than a query gives, so not all can be read.';
      throw new MapwrightError(message, 'Move some of them to another database.');
    }
    throw error;
  }
}
