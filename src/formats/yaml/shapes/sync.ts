import { unicodePattern } from '../../../model/pattern.ts';
import type { Text } from '../../../model/position.ts';
import { field, record } from '../record.ts';
import { converted, named, type Shape } from '../shape.ts';
import { word } from './scalars.ts';

/** A database or a spreadsheet that `sync` copies to a file under `model/`. */
export interface Remote {
  readonly name: Text;
  readonly service: 'notion' | 'google';
  /** Of a link only the id is kept, so a project file cannot say where a token is sent. */
  readonly id: string;
  readonly dataSource?: string;
  /** The dataset that each id in Target Dataset stands for. */
  readonly datasets?: ReadonlyMap<string, string>;
}

const notionId = /^(?:https:\/\/[^?#]*[/-])?([\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12})\/?(?:[?#].*)?$/i;
const googleId = /^(?:https:\/\/(?:docs|drive)\.google\.com\/[^?#]*\bd\/)?([\w-]{20,})(?:[/?#].*)?$/;
const fileName = unicodePattern('u', String.raw`^[\p{L}\p{N}][\p{L}\p{N}_-]{0,59}$`);

function idOrLink(pattern: RegExp, what: string, hint: string): Shape<string> {
  return converted(word, (text, key, { report }) => {
    const id = pattern.exec(text.value.trim())?.[1];
    if (id === undefined) report('invalid-value', text, `\`${key.value}\` takes the link or the id of ${what}.`, hint);
    return id;
  });
}

const credentialsHint = 'Credentials go in the variables NOTION_TOKEN and GOOGLE_APPLICATION_CREDENTIALS.';

const keys = record({
  id: 'remote',
  noun: 'an entry of `sync`',
  fields: {
    notion: field(
      idOrLink(notionId, 'a database', 'Open the database as a full page, and copy its link.'),
      'The link or the id of a Notion database of mapping rows.',
    ),
    dataSource: field(word, 'The name or the id of the data source, where the database has several.', {
      onlyWith: 'notion',
    }),
    datasets: field(
      named(converted(word, (name, id) => [id.value, name.value] as const)),
      'The dataset that each id in Target Dataset stands for.',
      { onlyWith: 'notion' },
    ),
    google: field(
      idOrLink(googleId, 'a spreadsheet', 'Copy the address at which it is edited, not one that publishes it.'),
      'The link or the id of a Google spreadsheet.',
    ),
  },
  exclusive: ['notion', 'google'],
  elsewhere: Object.fromEntries(['token', 'key', 'api_key', 'credentials'].map((key) => [key, credentialsHint])),
});

const remote: Shape<Remote> = {
  read(node, name, findings) {
    const { notion, google, dataSource, datasets } = keys.read(node, name, findings) ?? {};
    if (!fileName().test(name.value)) {
      const hint = 'Use up to 60 letters, digits, `_` and `-`.';
      findings.report('invalid-value', name, `\`${name.value}\` cannot name a file under \`model/\`.`, hint);
      return undefined;
    }
    if (notion)
      return {
        name,
        service: 'notion',
        id: notion.replaceAll('-', ''),
        dataSource: dataSource?.value,
        datasets: new Map(datasets),
      };
    if (google) return { name, service: 'google', id: google };
    // Any other key has been reported.
    if (node.kind === 'empty' || (node.kind === 'map' && node.entries.length === 0))
      findings.report('missing-key', name, `\`${name.value}\` needs \`notion\` or \`google\`.`, 'Give it the link.');
    return undefined;
  },
  schema: keys.schema,
};

export const remotes = converted(named(remote), (all, _key, { report }) => {
  const seen = new Set<string>();
  for (const { name } of all) {
    const message = `\`${name.value}\` differs from another name only by case, which some disks ignore.`;
    if (seen.has(name.value.toLowerCase())) report('duplicate-definition', name, message, 'Rename one of them.');
    seen.add(name.value.toLowerCase());
  }
  return all;
});
