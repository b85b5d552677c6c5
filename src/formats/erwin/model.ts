import { MapwrightError } from '../../model/errors.ts';
import { firstOf, oneLine } from '../../model/wording.ts';
import { type FoundColumn, type FoundReference, type FoundTable, fullName, type Vendor } from '../catalog/found.ts';
import { countedAsEntities, importedFrom } from '../catalog/imported.ts';
import type { Imported, ImportNote } from '../definitions.ts';
import { elementsIn, localName, type XmlElement } from '../xml.ts';
import { ErwinObject } from './objects.ts';

/** By `Target_Server`. The types of any other system are read as standard SQL. */
const vendors: ReadonlyMap<string | undefined, Vendor> = new Map([
  ['1075858979', 'oracle'],
  ['1075859016', 'sqlserver'],
  ['1075859211', 'sqlserver'],
  ['1075859018', 'teradata'],
  ['1075859129', 'mysql'],
  ['1075859190', 'mysql'],
  ['1075859235', 'postgres'],
]);

const logicalModel = '1';
const viewLink = '16';
const notNull = '1';

/** What is read, and what only says how erwin draws or generates a model. */
const unlisted =
  /^(?:Entity|Relationship|Domain|Default|Validation_Rule|Schema|View|Subtype_Symbol)$|Template|Nam(?:e|ing)_|Theme|Image|Page_|Data_Vault/;

class ModelReader {
  readonly entities: readonly ErwinObject[];
  private readonly objects: readonly ErwinObject[];
  private readonly byId: ReadonlyMap<string | undefined, ErwinObject>;
  private readonly domains: ReadonlyMap<string, ErwinObject>;
  private readonly owners = new Map<ErwinObject, ErwinObject>();
  private readonly isLogical: boolean;
  private readonly followed = new Set<ErwinObject | undefined>();
  /** The names that each message is about. */
  private readonly lists = new Map<string, { kind: ImportNote['kind']; names: Set<string> }>();

  constructor(document: ErwinObject, isLogical: boolean) {
    this.isLogical = isLogical;
    this.objects = [...document.everything()];
    this.byId = new Map(this.objects.flatMap((each) => (each.id ? [[each.id, each]] : [])));
    this.domains = new Map(
      this.all('Domain').flatMap((each) => (each.value('Built_In_Id') ? [] : [[physical(each) ?? each.name, each]])),
    );
    for (const owner of this.objects) for (const each of owner.all('Attribute')) this.owners.set(each, owner);
    this.entities = this.all('Entity').filter((entity) => this.exists(entity, entity.name));
  }

  private all(kind: string): ErwinObject[] {
    return this.objects.filter((each) => each.kind === kind);
  }

  private list(kind: ImportNote['kind'], message: string, name: string): void {
    const list = this.lists.get(message) ?? { kind, names: new Set() };
    this.lists.set(message, list);
    list.names.add(name);
  }

  private follow(object: ErwinObject, property: string): ErwinObject | undefined {
    return this.byId.get(object.value(property));
  }

  private exists(object: ErwinObject, name: string): boolean {
    if (this.isLogical || !object.is('Is_Logical_Only')) return true;
    this.list('skipped', 'Logical only, so not in the database', name);
    return false;
  }

  private nameOf(object: ErwinObject): string {
    const name = physical(object);
    if (name) return name;
    this.list('note', 'With no physical name, these are named after their business name', object.name);
    return object.name.replace(/\s+/g, '_');
  }

  private tableName(entity: ErwinObject): Pick<FoundTable, 'schema' | 'name'> {
    const schema =
      entity.value('Name_Qualifier') ?? entity.value('Schema_Name') ?? this.follow(entity, 'Schema_Ref')?.name;
    return { schema, name: this.nameOf(entity) };
  }

  /** A value of its own, or else that of the attribute it migrated from, or of its domain. */
  private inherited(object: ErwinObject, property: string, ...links: readonly string[]): string | undefined {
    const seen = new Set<ErwinObject>();
    for (let at: ErwinObject | undefined = object; at && !seen.has(at); ) {
      const from: ErwinObject = at;
      const value = from.value(property);
      if (value) return value;
      seen.add(from);
      at = links.map((link) => this.follow(from, link)).find(Boolean);
    }
    return undefined;
  }

  private typeOf(attribute: ErwinObject): string | undefined {
    const kinds = ['Physical_Data_Type', 'Logical_Data_Type'];
    if (this.isLogical) kinds.reverse();
    const of = (object: ErwinObject) =>
      kinds.map((kind) => this.inherited(object, kind, 'Parent_Attribute_Ref', 'Parent_Domain_Ref')).find(Boolean);
    const type = of(attribute);
    // A domain that is generated as a type of its own is named in place of what it stands for.
    const domain = this.domains.get(type ?? '');
    return (domain && of(domain)) ?? type;
  }

  /** They are in the database's own SQL, which may compare text and dates otherwise than a rule would. */
  private checksOf(object: ErwinObject, name: string): string[] {
    return object.all('Check_Constraint_Usage').map((usage) => {
      const rule = this.follow(usage, 'Validation_Rule_Ref');
      this.list('skipped', 'Check constraints are only described, in', name);
      return `Check in the source: ${oneLine(usage.value('Server_Value') ?? rule?.value('Server_Value') ?? rule?.name ?? usage.name)}.`;
    });
  }

  private column(attribute: ErwinObject, table: string): FoundColumn {
    const name = this.nameOf(attribute);
    const [usage] = attribute.all('Default_Constraint_Usage');
    const nulls = this.inherited(attribute, 'Null_Option_Type', 'Parent_Domain_Ref') ?? '0';
    if (nulls !== '0' && nulls !== notNull)
      this.list('note', `The null option ${nulls} is not known, so these are optional`, `${table}.${name}`);
    return {
      name,
      type: this.typeOf(attribute),
      label: attribute.name,
      description: descriptionOf(attribute),
      required: nulls === notNull,
      default: usage && (usage.value('Server_Value') ?? this.follow(usage, 'Default_Ref')?.value('Server_Value')),
      remarks: this.checksOf(attribute, `${table}.${name}`),
    };
  }

  /** The attribute that stands for this one in the table. Keys that migrate along two paths are one column. */
  private lead(attribute: ErwinObject): ErwinObject {
    if (!attribute.is('Hide_In_Physical')) return attribute;
    const lead =
      this.follow(attribute, 'Physical_Lead_Attribute_Ref') ?? this.follow(attribute, 'Master_Attribute_Ref');
    return lead && this.owners.get(lead) === this.owners.get(attribute) ? lead : attribute;
  }

  private keysOf(entity: ErwinObject, table: string): Pick<FoundTable, 'key' | 'unique'> {
    let key: string[] | undefined;
    const unique: string[][] = [];
    for (const group of entity.all('Key_Group')) {
      const type = group.value('Key_Group_Type') ?? '';
      const members = group.all('Key_Group_Member', 'Index_Members', 'Key_Group_Members');
      const attributes = members.flatMap((member) => this.follow(member, 'Attribute_Ref') ?? []);
      const names = attributes.map((attribute) => this.nameOf(this.lead(attribute)));
      const isFiltered = [...group.properties.keys()].some(
        (name) => /where|predicate|filter/i.test(name) && !/^false$|^$/.test(group.value(name) ?? ''),
      );
      const name = `${table}.${group.name}`;
      if (type !== 'PK' && !type.startsWith('AK') && !group.is('Is_Unique')) {
        if (!type.startsWith('IF')) this.list('skipped', 'Indexes that allow repeats', name);
      } else if (isFiltered || attributes.length < members.length)
        this.list('skipped', 'Keys over an expression or over some of the rows', name);
      else if (type === 'PK') key = names;
      else unique.push(names);
    }
    return { key, unique };
  }

  /** The attributes say where they came from, which holds for a subtype too, whose relationship starts at a symbol. */
  private referencesOf(attributes: readonly ErwinObject[]): FoundReference[] {
    const references = new Map<unknown, FoundReference>();
    for (const attribute of attributes) {
      const origin = this.follow(attribute, 'Parent_Attribute_Ref');
      const parent = origin && this.owners.get(origin);
      if (!origin || !parent) continue;
      const relationship = this.follow(attribute, 'Parent_Relationship_Ref');
      const { columns = [], parentColumns = [] } = references.get(relationship ?? parent) ?? {};
      this.followed.add(relationship);
      references.set(relationship ?? parent, {
        columns: [...columns, this.nameOf(this.lead(attribute))],
        parent: this.tableName(parent),
        parentColumns: [...parentColumns, this.nameOf(this.lead(origin))],
      });
    }
    return [...references.values()];
  }

  table(entity: ErwinObject): FoundTable {
    const name = this.tableName(entity);
    const table = fullName(name);
    const attributes = entity
      .all('Attribute', 'Physical_Columns', 'Columns', 'Attributes')
      .filter((attribute) => this.exists(attribute, `${table}.${attribute.name}`));
    const columns: FoundColumn[] = [];
    for (const attribute of attributes.filter((each) => this.lead(each) === each)) {
      const column = this.column(attribute, table);
      if (!attribute.value('Parent_Attribute_Ref') || !columns.some((other) => other.name === column.name))
        columns.push(column);
    }
    for (const object of [entity, ...attributes])
      for (const property of object.userProperties()) this.list('skipped', 'User-defined properties', property);
    for (const { kind } of entity.owned)
      if (!/^(?:Attribute|Key_Group|Check_Constraint_Usage)$/.test(kind))
        this.list('skipped', `${spaced(kind)} objects, of`, table);
    return {
      ...name,
      label: entity.name,
      description: descriptionOf(entity),
      remarks: this.checksOf(entity, table),
      columns,
      ...this.keysOf(entity, table),
      references: this.referencesOf(attributes),
      where: table,
    };
  }

  /** Call it after the last table. */
  rest(where: string): ImportNote[] {
    for (const view of this.all('View')) this.list('skipped', 'Views', view.name);
    for (const each of this.all('Relationship')) {
      if (this.followed.has(each) || each.value('Type') === viewLink) continue;
      const ends = ['Parent_Entity_Ref', 'Child_Entity_Ref'].map((end) => this.follow(each, end));
      if (ends[1]?.kind === 'Subtype_Symbol') continue;
      const name = `${each.name} (${ends.map((end) => end?.name ?? '?').join(' to ')})`;
      this.list('skipped', 'Relationships that give their child no columns, such as many-to-many', name);
    }
    for (const { kind } of this.all('Model').flatMap(({ owned }) => owned))
      if (!unlisted.test(kind)) this.list('skipped', 'Other kinds of objects', spaced(kind));
    return [...this.lists].map(([message, { kind, names }]) => ({
      kind,
      where,
      message: `${message}: ${firstOf([...names], kind === 'skipped' ? Infinity : undefined)}.`,
    }));
  }
}

const spaced = (kind: string) => kind.replaceAll('_', ' ');

/** `Physical_Name` can be a macro, such as `%EntityName()`. */
function physical(object: ErwinObject): string | undefined {
  const given = object.value('Physical_Name');
  return object.value('User_Formatted_Physical_Name') ?? (given && !/%[a-z]/i.test(given) ? given : undefined);
}

function descriptionOf(object: ErwinObject): string | undefined {
  const texts = ['Definition', 'Comment'].flatMap((property) => object.value(property) ?? []);
  return [...new Set(texts.filter((text) => !/^%\w+(?:\(\))?$/.test(text)))].join('\n') || undefined;
}

function setting(element: XmlElement, name: string): string | undefined {
  const models = [element, ...elementsIn(element, 'Model_Groups')].flatMap((each) => elementsIn(each, 'Model'));
  const groups = models.flatMap((model) => [...elementsIn(model, 'ModelEnvProps'), ...elementsIn(model, 'ModelProps')]);
  return groups.flatMap((group) => elementsIn(group, name))[0]?.text.trim();
}

export function readErwinModel(root: XmlElement, label: string, declared?: readonly FoundTable[]): Imported {
  if (localName(root).toLowerCase() !== 'erwin')
    throw new MapwrightError(
      `${label} is not an erwin model that Mapwright reads: it starts with <${root.name.slice(0, 60)}>, not <erwin>.`,
      'In a current erwin Data Modeler, choose Save As and the type XML Standard File.',
    );
  const reader = new ModelReader(new ErwinObject(root), setting(root, 'Model_Type') === logicalModel);
  const tables = reader.entities.map((entity) => reader.table(entity));
  return countedAsEntities(
    importedFrom(tables, vendors.get(setting(root, 'Target_Server')) ?? 'standard', reader.rest(label), declared),
  );
}
