import { MapwrightError } from '../../model/errors.ts';
import { firstFree } from '../../model/names.ts';
import { ruleName } from '../../rule/written.ts';
import type { FoundColumn, FoundTable } from '../catalog/found.ts';
import { chosenType } from '../catalog/vendor-types.ts';
import type { ImportNote, Keys, Written } from '../definitions.ts';
import { customOf, type Part } from './part.ts';
import { type Column, type Demand, optionDemands, qualityDemands } from './read-quality.ts';
import { type Spelling, spellingOf } from './read-type.ts';
import { custom, ownFormat } from './terms.ts';
import { errorIn } from './trial.ts';

/** What the objects of one import share. */
export interface Log {
  readonly notes: ImportNote[];
  /** Takes keys that are left out, under what they are keys of. */
  readonly unread: (owner: string, keys: readonly string[]) => void;
}

export interface Property extends Column {
  readonly part: Part;
  readonly options: Part;
  readonly spelling: Spelling;
  required: boolean;
  readonly keys: Record<string, Written | undefined>;
  readonly checks: string[];
}

export function nameOf(part: Part, what: string): string {
  const name = part.text('physicalName') ?? part.text('name');
  if (name === undefined) throw new MapwrightError(`${part.where}: this ${what} has no \`name\`.`);
  return name.trim();
}

const spaced = (text: string) =>
  text
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();

function saysPersonal(text: string): boolean {
  const words = spaced(text);
  return /\b(?:s?pii|phi|personal|personally)\b/.test(words) && !/\b(?:no|non|not|none|false)\b/.test(words);
}

/** The level of personal data in a property. What is nested in it is stored in it, so that counts too. */
function piiOf(part: Part): string | undefined {
  const others = customOf(part);
  const [level, ...more] = others.get(custom.pii)?.texts('value') ?? [];
  if (level !== undefined) return more.length > 0 ? 'pii' : level;
  const said = [part.text('classification') ?? '', ...part.texts('tags')].find(saysPersonal);
  if (said) return spaced(said).replaceAll(' ', '_');
  const isFlagged = [...others].some(
    ([name, each]) => /^(?:is )?pii$/.test(spaced(name)) && /^(?:true|yes)$/i.test(each.texts('value').join()),
  );
  return isFlagged ? 'pii' : [...part.parts('properties'), ...part.parts('items')].map(piiOf).find(Boolean);
}

/** One object of a contract's `schema`, on its way to being a table. */
export class ObjectReader {
  readonly part: Part;
  readonly properties: readonly Property[];
  private readonly name: string;
  private readonly log: Log;
  private readonly unique: (readonly string[])[] = [];
  private readonly checks = new Map<string, Written>();

  constructor(part: Part, name: string, server: string | undefined, log: Log) {
    this.part = part;
    this.name = name;
    this.log = log;
    this.properties = part.parts('properties').map((each) => {
      const options = each.part('logicalTypeOptions');
      const spelling = spellingOf(each, options, server);
      const { type } = chosenType(spelling.type, spelling.vendor);
      const required = each.flag('required') ?? false;
      return { part: each, name: nameOf(each, 'property'), options, spelling, type, required, keys: {}, checks: [] };
    });
  }

  /** By its id, its name or its physical name. */
  property(name: string): Property | undefined {
    return ['id', 'name', 'physicalName']
      .map((key) => this.properties.find(({ part }) => part.text(key) === name))
      .find(Boolean);
  }

  private skip({ where }: Part, what: string, property: Property | undefined, reason: string): void {
    const of = property ? `${this.name}.${property.name}` : this.name;
    this.log.notes.push({ kind: 'skipped', where, message: `${what} of ${of}: ${reason.replace(/\.?$/, '.')}` });
  }

  private set(property: Property, key: string, value: string | undefined): void {
    if (value === undefined) return;
    const error = errorIn({ columns: { value: { type: property.type, [key]: value } } });
    if (error) this.skip(property.part, `The ${key} \`${value}\``, property, error);
    else property.keys[key] = value;
  }

  /** Adds a demand, or says why it cannot be added. */
  private add(demand: Demand, property: Property | undefined, name: string, warns = false): string | undefined {
    if (demand.kind === 'unique') {
      const names = demand.properties?.map((each) => this.property(each)?.name ?? each) ?? [property?.name ?? ''];
      return warns ? 'a repeat cannot be only a warning' : void this.unique.push(names);
    }
    if (demand.kind === 'required' && property && !warns) {
      property.required = true;
      return undefined;
    }
    const rule = demand.kind === 'rule' ? demand.rule : `${ruleName(property?.name ?? '')} is not null`;
    const typed = ({ type, keys }: Property): Keys => ({ type, ...keys });
    const columns = new Map(
      this.properties.flatMap((each) =>
        each === property || rule.toLowerCase().includes(each.name.toLowerCase()) || each === this.properties[0]
          ? [[each.name, typed(each)]]
          : [],
      ),
    );
    const inColumn = property && !warns && new Map([[property.name, { ...typed(property), check: rule }]]);
    if (inColumn && !errorIn({ columns: inColumn })) return void property.checks.push(rule);
    const check = warns ? { rule, on_error: 'warn' } : rule;
    const error = errorIn({ columns, checks: { trial: check } });
    if (error) return error;
    const stem = spaced(name).replaceAll(' ', '_') || 'check';
    const free = firstFree(stem, (each) => this.checks.has(each));
    return void this.checks.set(free, check);
  }

  private readQuality(part: Part, property?: Property): void {
    for (const quality of part.parts('quality')) {
      const name = quality.text('name') ?? quality.text('id') ?? quality.text('metric') ?? quality.text('rule');
      const warns = /^(?:warn|info|low|minor)/i.test(quality.text('severity') ?? '');
      const demands = qualityDemands(quality, property);
      const reasons =
        typeof demands === 'string'
          ? [demands]
          : demands.map((each) => this.add(each, property, name ?? property?.name ?? '', warns));
      for (const reason of reasons)
        if (reason) this.skip(quality, `The quality rule${name ? ` \`${name}\`` : ''}`, property, reason);
    }
  }

  private column(property: Property): FoundColumn {
    const { part, options, name, type } = property;
    const others = customOf(part);
    if (/^(?:date|time)/.test(type)) {
      const format = options.text('format');
      // A stored date has no format, and text in ISO 8601 needs none.
      if (format !== undefined && !/^yyyy-MM-dd(?:$|(?:'?T'?| )HH:mm:ss)|^HH:mm:ss/i.test(format)) {
        if (ownFormat(format)) this.set(property, 'format', ownFormat(format));
        else this.skip(part, `The format \`${format}\``, property, 'a part of it has no equal here');
      }
      if (type !== 'date') this.set(property, 'timezone', options.text('defaultTimezone'));
    } else if (!type.startsWith('text')) options.get('format');
    this.set(property, 'unit', others.get(custom.unit)?.texts('value')[0]);
    if (others.get(custom.caseSensitive)?.flag('value') === false) this.set(property, 'case_sensitive', 'false');
    const pii = piiOf(part);
    const classification = part.text('classification');
    if (!pii && /restrict|confiden|sensitiv|secret|privat/i.test(classification ?? ''))
      this.log.unread(classifiedOwner, [`${this.name}.${name}`]);

    const most = options.text('maxLength');
    const isSized =
      /^[1-9]\d{0,8}$/.test(most ?? '') &&
      Number(most) <= Number(/^text(?:\((\d+)\))?$/.exec(type)?.[1] ?? (type === 'text' ? Infinity : 0));
    if (most !== undefined && !isSized && !type.startsWith('text('))
      this.skip(part, 'The option `maxLength`', property, 'it is no length of a text');
    for (const [option, demand] of optionDemands(part, options, property)) {
      const reason = this.add(demand, property, option);
      if (reason) this.skip(part, `The option \`${option}\``, property, reason);
    }
    if (part.flag('unique')) this.unique.push([name]);
    this.readQuality(part, property);
    if (part.parts('properties').length > 0 || part.get('items'))
      this.skip(part, 'The parts', property, 'a nested value is one column of text');
    const { checks } = property;
    const known: readonly string[] = Object.values(custom);
    this.log.unread(
      'Custom properties',
      [...others.keys()].filter((key) => !known.includes(key)),
    );
    this.log.unread('Options of types', options.unread());
    this.log.unread(
      'Tags',
      part.texts('tags').filter((tag) => !saysPersonal(tag)),
    );
    return {
      name,
      ...(isSized ? { type: `text(${most})` } : property.spelling),
      label: part.text('businessName') ?? part.text('name'),
      description: part.text('description'),
      required: property.required,
      remarks: classification && !saysPersonal(classification) ? [`Classification: ${classification}.`] : [],
      keys: { ...property.keys, pii, check: checks.length > 1 ? checks : checks[0] },
    };
  }

  table(): Pick<FoundTable, 'label' | 'description' | 'remarks' | 'columns' | 'key' | 'unique' | 'keys' | 'where'> {
    const { part, properties, checks, unique } = this;
    const columns = properties.map((property) => this.column(property));
    this.readQuality(part);
    const position = ({ part }: Property) => {
      const given = Number(part.text('primaryKeyPosition'));
      return given >= 0 ? given : Number.MAX_SAFE_INTEGER;
    };
    const key = properties
      .map((each) => ({ ...each, at: position(each) }))
      .filter((each) => each.part.flag('primaryKey'));
    const grain = part.text('dataGranularityDescription');
    return {
      label: part.text('businessName'),
      description: part.text('description'),
      remarks: grain ? [`Grain: ${grain.trim().replace(/\.?$/, '.')}`] : [],
      columns,
      key: key.sort((a, b) => a.at - b.at).map(({ name }) => name),
      unique,
      keys: { checks: checks.size > 0 ? checks : undefined },
      where: part.where,
    };
  }
}

export const classifiedOwner =
  'These are classified, but not as personal data, so nothing masks them. Add `pii` where it is due';
