import {
  type Client,
  collectPaginatedAPI,
  isFullPage,
  type PageObjectResponse,
  type PropertyItemListResponse,
  type RichTextItemResponse,
} from '@notionhq/client';
import { MapwrightError } from '../model/errors.ts';
import { unticked } from './notion-lines.ts';

type Property = PageObjectResponse['properties'][string];
type DateValue = Extract<Property, { type: 'date' }>['date'];
type Rolled = Extract<Extract<Property, { type: 'rollup' }>['rollup'], { type: 'array' }>['array'][number];
type Computed = Extract<Property, { type: 'formula' }>['formula'] | Extract<Property, { type: 'rollup' }>['rollup'];

/** A page holds no more references of one property. The rest must be asked for. */
const mostReferences = 25;

class Unreadable extends Error {}

const joined = (runs: readonly RichTextItemResponse[]) => runs.map((run) => run.plain_text).join('');
const dateText = (date: DateValue) => [date?.start, date?.end].filter(Boolean).join('/');

function mayBeCut(property: Property): boolean {
  switch (property.type) {
    case 'title':
      return property.title.length >= mostReferences;
    case 'rich_text':
      return property.rich_text.length >= mostReferences;
    case 'people':
      return property.people.length >= mostReferences;
    case 'relation':
      return property.relation.length >= mostReferences;
    default:
      return false;
  }
}

/** Gives a function that reads a property of a page as text. */
export function propertyReader(client: Client): (page: PageObjectResponse, name: string) => Promise<string> {
  const titles = new Map<string, string>();

  async function whole(page: PageObjectResponse, property: Property): Promise<Property> {
    if (!mayBeCut(property)) return property;
    const items = await collectPaginatedAPI(
      (args: { start_cursor?: string | null }) =>
        client.pages.properties.retrieve({
          page_id: page.id,
          property_id: property.id,
          start_cursor: args.start_cursor ?? undefined,
        }) as Promise<PropertyItemListResponse>,
      {},
    );
    // Each item holds one element of the list, under the name of the type.
    return { ...property, [property.type]: items.map((item) => Reflect.get(item, property.type)) };
  }

  async function titleOf(id: string): Promise<string> {
    let title = titles.get(id);
    if (title === undefined) {
      const page = await client.pages.retrieve({ page_id: id });
      if (!isFullPage(page)) throw new Unreadable('leads to a page that the integration cannot read');
      const property = Object.values(page.properties).find(({ type }) => type === 'title');
      title = property ? await text(await whole(page, property)) : '';
      titles.set(id, title);
    }
    return title;
  }

  async function listed<T>(items: readonly T[], textOf: (item: T) => Promise<string>): Promise<string> {
    const texts: string[] = [];
    for (const item of items) texts.push(await textOf(item));
    return texts.filter(Boolean).join(', ');
  }

  async function text(value: Property | Rolled | Computed): Promise<string> {
    switch (value.type) {
      case 'title':
        return joined(value.title);
      case 'rich_text':
        return joined(value.rich_text);
      case 'select':
        return value.select?.name ?? '';
      case 'status':
        return value.status?.name ?? '';
      case 'multi_select':
        return value.multi_select.map(({ name }) => name).join(', ');
      case 'checkbox':
        return value.checkbox ? 'yes' : unticked;
      case 'boolean':
        return value.boolean ? 'yes' : unticked;
      case 'number':
        return value.number?.toLocaleString('en', { useGrouping: false, maximumSignificantDigits: 21 }) ?? '';
      case 'string':
      case 'url':
      case 'email':
      case 'phone_number':
      case 'created_time':
      case 'last_edited_time':
        return Reflect.get(value, value.type) ?? '';
      case 'date':
        return dateText(value.date);
      case 'unique_id':
        return [value.unique_id.prefix, value.unique_id.number].filter((part) => part !== null).join('-');
      case 'people':
        // Names come only to an integration that may read user information.
        return value.people.map((person) => ('name' in person && person.name) || person.id).join(', ');
      case 'relation':
        return listed(value.relation, ({ id }) => titleOf(id));
      case 'formula':
        return text(value.formula);
      case 'rollup':
        return text(value.rollup);
      case 'array':
        if (value.array.length >= mostReferences) throw new Unreadable('rolls up more pages than Notion gives');
        return listed(value.array, text);
      default:
        throw new Unreadable(`has a value of the type \`${value.type}\`, which is not read as text`);
    }
  }

  return async (page, name) => {
    const property = page.properties[name];
    if (!property) throw new MapwrightError(`\`${name}\` was renamed or removed during the sync.`, 'Sync again.');
    try {
      return await text(await whole(page, property));
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      throw new MapwrightError(`\`${name}\` of ${page.url} ${error.message}.`, 'Give the property the type Text.');
    }
  };
}
