import { distance } from 'fastest-levenshtein';
import { once } from '../../model/memoized.ts';
import { unicodePattern } from '../../model/pattern.ts';

/** What a column of a sheet can hold, with the headers that say so. The first is the one that messages use. */
const spellings = {
  table:
    'Table,table name,entity,entity name,dataset,dataset name,object,object name,file,file name,table file,view,endpoint,table or file,table view',
  schema: 'Schema,schema name',
  column:
    'Column,column name,field,field name,attribute,attribute name,col,col name,data element,column field,field column',
  type: 'Type,data type,column type,field type,column data type,field data type,data type length,data type and length',
  length: 'Length,size,max length,data length,field length,column length,len,length precision',
  precision: 'Precision',
  scale: 'Scale,decimals,decimal places',
  rule: 'Rule,transformation,transform,transformation rule,transformation logic,transformation used if any,etl rule,etl logic,mapping,mapping logic,mapping rule,business rule,business logic,logic,expression,formula,derivation,derivation logic,calculation,conversion rule,transformation description,transformation details,transformation applied,transformation business rule',
  ruleKind: 'Rule Kind',
  key: 'Key,is key,pk,is pk,primary key,is primary key,key type,pk fk,key column',
  businessKey: 'Business Key,natural key,bk',
  nullable: 'Nullable,nullability,null,is nullable,allow null,null allowed,null option,null not null,optional',
  required: 'Required,mandatory,not null,is required',
  default: 'Default Value,default,default if null,value if null',
  scd: 'SCD Type,scd,history type',
  historize: 'Historize,historise,historized,historised,keep history,history,track history,scd2',
  load: 'Load,include,in scope',
  upi: 'UPI,unique primary index',
  nupi: 'NUPI,primary index,non unique primary index,pi',
  errorIfNull: 'Error if NULL',
  errorIfDuplicate: 'Error if Duplicate,unique,is unique',
  caseSensitive: 'Case Sensitive,case specific',
  format: 'Format,date format',
  filter:
    'Filter,filter condition,filter criteria,where,where clause,row filter,record filter,filter rule,filter logic,extract filter,extraction filter,selection criteria',
  join: 'Join,join condition,join logic,join on,join criteria',
  unit: 'Unit,unit of measure,uom',
  timezone: 'Time Zone',
  onError: 'On Error',
  pii: 'PII,pii level,is pii,personal data',
  mask: 'Mask,masking',
  order: 'Order,load order,column order,ordinal position',
  check: 'Check',
  codes: 'Codes,code set',
  references: 'References,fk to,foreign key to,fk reference,refers to',
  track: 'Track',
  label: 'Label,display name,business name,logical name',
  description:
    'Description,definition,column description,field description,business definition,business description,business meaning',
  reviewedBy: 'Reviewed By',
  approvedBy: 'Approved By',
  page: 'Page',
  sql: 'SQL',
  ignore:
    'Ignore,note,comment,remark,example,example value,sample value,sample data,system,system name,database,database name,db,index,sno,no,id,status,owner,version,date,author,fk,foreign key,table type,table description,mapping id,rule id,approved,reviewed',
} as const;

export type Role = keyof typeof spellings;

/** What a cell under `Rule Kind` can say. */
export const ruleKinds = ['copy', 'rule', 'value', 'sql', 'todo', 'surrogate', 'audit', 'omit'];

/** The layers that a band or the start of a header can name, in the order in which data passes through them. */
const layerWords = [
  'source src input origin',
  'landing raw bronze',
  'staging stage stg',
  'integration ods core silver',
  'production prod warehouse dwh edw dw gold',
  'exposure mart datamart presentation',
  'target tgt trg destination dest output',
].map((words) => words.split(' '));

export const layers = layerWords.map(([name]) => name as string);
export const [sourceLayer, targetLayer] = [0, layers.length - 1];

const layerByWord = new Map(layerWords.flatMap((words, layer) => words.map((word) => [word, layer] as const)));

const meaningless = unicodePattern('gu', String.raw`\((?:s|y\W*n|yes\W*no|if any|optional)\)|\by\/n\b|[^\p{L}\p{N}]`);

/** Without case, punctuation, a remark in brackets or a plural. */
export function headerKey(header: string): string {
  return header.normalize('NFKC').toLowerCase().replace(meaningless(), '');
}

const singular = (key: string) => key.replace(/(?<=..)(?:flag|indicator|ind)$|s$/, '');

const roleByKey = once(
  () =>
    new Map(
      Object.entries(spellings).flatMap(([role, list]) =>
        list.split(',').map((spelling) => [singular(headerKey(spelling)), role as Role] as const),
      ),
    ),
);

export const headerOf = (role: Role): string => spellings[role].replace(/,.*/, '');

export interface Heading {
  readonly role: Role;
  /** Its place in `layers`, if the header names one. */
  readonly layer?: number;
  readonly dialect?: string;
}

/** The ways to read a header as a layer and the rest. */
function readings(key: string): { layer?: number; rest: string }[] {
  const layered = [...layerByWord].flatMap(([word, layer]) => {
    if (key.startsWith(word)) return [{ layer, rest: key.slice(word.length) }];
    return key.endsWith(word) ? [{ layer, rest: key.slice(0, -word.length) }] : [];
  });
  const [, from, rest] = /^(?:(from)|to)((?:table|schema|column|field|type).*)/.exec(key) ?? [];
  return [{ rest: key }, ...layered, ...(rest ? [{ layer: from ? sourceLayer : targetLayer, rest }] : [])];
}

export function headingOf(header: string): Heading | undefined {
  if (/\(info\)\s*$/i.test(header)) return { role: 'ignore' };
  if (header.length > 60) return undefined;
  const key = headerKey(header);
  if (/^check\d+$/.test(key)) return { role: 'check' };
  for (const { layer, rest } of readings(key)) {
    const role = roleByKey().get(singular(rest));
    if (role) return { role, layer };
  }
  const dialect = /^sql[ _](\w+)$/i.exec(header.trim())?.[1]?.toLowerCase();
  if (dialect) return /^(?:logic|expression|rule)$/.test(dialect) ? { role: 'rule' } : { role: 'sql', dialect };
  const bare = header.replace(/\(.*\)\s*$/s, '');
  return bare !== header && bare.trim() !== '' ? headingOf(bare) : undefined;
}

/** A header with one of these in it is not passed over, since the load would differ from what the sheet says. */
const tellingWords: readonly (readonly [RegExp, Role])[] = [
  [/^(?:target|source)?default/, 'default'],
  [/^filter/, 'filter'],
  [/nullab/, 'nullable'],
  [/^scd|histori[sz]/, 'scd'],
  [/^pii/, 'pii'],
  [/primarykey/, 'key'],
];

/** The header that one with no role is most likely a slip for. */
export function nearHeader(header: string): string | undefined {
  const key = singular(headerKey(header));
  const sorted = (text: string) => [...text].sort().join('');
  const isNear = (known: string) => {
    const apart = Math.abs(known.length - key.length) > 2 ? 3 : distance(key, known);
    if (known.length < 5) return known.length === 4 && apart <= 2 && sorted(known) === sorted(key);
    return apart <= (known.length >= 10 || sorted(known) === sorted(key) ? 2 : 1);
  };
  for (const [known, role] of roleByKey()) {
    if (role === 'ignore') continue;
    if (isNear(known)) return headerOf(role);
    const layer = layers.find((each) => isNear(each + known));
    if (layer) return `${titled(layer)} ${headerOf(role)}`;
  }
  const [, told] = tellingWords.find(([word]) => word.test(key)) ?? [];
  return told && headerOf(told);
}

const titled = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

/** The layer that the label of a band names, as in `Source` or `Target side objects`. */
export function layerOf(label: string): number | undefined {
  if (label.length > 60 || /\w[_.]\w|:\s*\S/.test(label.replace(/\(.*\)/, ''))) return undefined;
  const words = label
    .replace(/\(.*\)/, '')
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .split(/\P{L}+/u);
  const named = new Set(words.flatMap((word) => layerByWord.get(singular(word)) ?? layerByWord.get(word) ?? []));
  if (named.size === 2 && !named.has(sourceLayer)) named.delete(targetLayer);
  return named.size === 1 ? [...named][0] : undefined;
}

/** Gives the header that the setting `headers` puts in the place of a sheet's own. */
export type Renamer = (header: string) => string;

export function renamer(headers: readonly { readonly header: string; readonly role: string }[] = []): Renamer {
  const roles = new Map(headers.map(({ header, role }) => [headerKey(header) || header, role]));
  return roles.size === 0 ? (header) => header : (header) => roles.get(headerKey(header) || header) ?? header;
}
