import type { Text } from '../../model/position.ts';
import { type Entry, type Findings, isNothing, type Node } from './node.ts';
import { type JsonSchema, type Shape, wrongKind } from './shape.ts';
import { cutAtComma, lacksSpace, reportStrayKey } from './stray-keys.ts';

interface Traits {
  readonly needed?: boolean;
  /** It decides which columns there are or what they hold, so a mistake in it makes its owner `broken`. */
  readonly decisive?: boolean;
  /** Another key, without which this one has no meaning. */
  readonly onlyWith?: string;
}

export const needed: Traits = { needed: true };
export const decisive: Traits = { decisive: true };
export const essential: Traits = { ...needed, ...decisive };

export interface Field<T> extends Traits {
  readonly shape: Shape<T>;
  readonly description: string;
}

export function field<T>(shape: Shape<T>, description: string, traits?: Traits): Field<T> {
  return { shape, description, ...traits };
}

type Fields = Readonly<Record<string, Field<unknown>>>;

/** What was read, by the names of the model. A key with a mistake is absent. */
export type Values<F extends Fields> = { -readonly [K in keyof F]?: F[K] extends Field<infer T> ? T : never } & {
  broken?: boolean;
};

export interface RecordSpec<F extends Fields> {
  /** Its name in the JSON Schema. */
  readonly id: string;
  /** How messages speak of it, such as "a source". */
  readonly noun: string;
  /** By camelCase name. YAML spells them in snake_case. */
  readonly fields: F;
  /** The field that a value stands for when it is not a map. */
  readonly short?: keyof F & string;
  /** Fields of which at most one may be given. */
  readonly exclusive?: readonly (keyof F & string)[];
  /** Hints for keys that belong somewhere else. */
  readonly elsewhere?: Readonly<Record<string, string>>;
}

interface Slot extends Field<unknown> {
  readonly name: string;
  readonly spelling: string;
}

export function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

function recordSchema(slots: readonly Slot[], exclusive: readonly string[], definitions: Record<string, JsonSchema>) {
  const required = slots.filter(({ needed }) => needed).map(({ spelling }) => spelling);
  const dependencies = slots.flatMap(({ spelling, onlyWith }): [string, unknown][] => {
    if (onlyWith) return [[spelling, [onlyWith]]];
    if (!exclusive.includes(spelling)) return [];
    const others = exclusive.filter((other) => other !== spelling);
    return [[spelling, { propertyNames: { not: { enum: others } } }]];
  });
  return {
    type: required.length > 0 ? 'object' : ['object', 'null'],
    properties: Object.fromEntries(
      slots.map(({ spelling, description, shape }) => [spelling, { description, ...shape.schema(definitions) }]),
    ),
    additionalProperties: false,
    ...(required.length > 0 && { required }),
    ...(dependencies.length > 0 && { dependencies: Object.fromEntries(dependencies) }),
  };
}

/** A map with fixed keys. It always gives what it could read, so that one mistake does not hide the rest. */
export function record<F extends Fields>(spec: RecordSpec<F>): Shape<Values<F>> {
  const slots = Object.entries(spec.fields).map(([name, each]): Slot => ({ ...each, name, spelling: snakeCase(name) }));
  const bySpelling = new Map(slots.map((slot) => [slot.spelling, slot]));
  const neededSlots = slots.filter((slot) => slot.needed);
  const exclusive = (spec.exclusive ?? []).map(snakeCase);
  const short = slots.find(({ name }) => name === spec.short);
  const place = { ...spec, keys: [...bySpelling.keys()] };

  function readEntries(entries: readonly Entry[], flow: boolean, owner: Text, findings: Findings) {
    const values: Record<string, unknown> = {};
    // A misspelt key counts as given, so that it is not reported as missing too.
    const given: string[] = [];
    let chosen: string | undefined;
    for (let index = 0; index < entries.length; index++) {
      const { key, value } = entries[index] as Entry;
      const slot = bySpelling.get(key.value);
      if (!slot) {
        const meant = reportStrayKey(key, value, place, findings);
        if (meant) given.push(meant);
        if (meant ? bySpelling.get(meant)?.decisive : mayHoldColumns(value, entries)) values.broken = true;
        continue;
      }
      given.push(slot.spelling);
      const pieces = flow ? cutAtComma(entries, index, place.keys, findings) : 0;
      index += pieces;
      let read = pieces > 0 ? undefined : slot.shape.read(value, key, findings);
      if (exclusive.includes(slot.spelling)) {
        if (chosen) {
          const message = `\`${chosen}\` and \`${key.value}\` cannot both be given.`;
          findings.report('invalid-value', key, message, 'Keep one of them.');
          read = undefined;
        }
        chosen ??= slot.spelling;
      }
      if (read !== undefined) values[slot.name] = read;
      else if (slot.decisive) values.broken = true;
    }
    for (const { key } of entries) {
      const other = bySpelling.get(key.value)?.onlyWith;
      if (!other || given.includes(other)) continue;
      const hint = `Add \`${other}\`, or remove \`${key.value}\`.`;
      findings.report('invalid-value', key, `\`${key.value}\` has a meaning only together with \`${other}\`.`, hint);
    }
    for (const { spelling, description, decisive } of neededSlots) {
      if (given.includes(spelling)) continue;
      const hint = `Add \`${spelling}:\`. ${description}`;
      findings.report('missing-key', owner, `\`${owner.value}\` needs \`${spelling}\`.`, hint);
      if (decisive) values.broken = true;
    }
    return values;
  }

  /** Whether a key that resembles no known one may have been meant to give columns, or a column's rule. */
  function mayHoldColumns(value: Node, entries: readonly Entry[]): boolean {
    if (short) return !entries.some(({ key }) => exclusive.includes(key.value) || bySpelling.get(key.value) === short);
    return value.kind === 'map' || (value.kind === 'list' && value.items.some(({ kind }) => kind === 'map'));
  }

  function read(node: Node, key: Text, findings: Findings): Record<string, unknown> {
    if (node.kind === 'map') return readEntries(node.entries, node.flow, key, findings);
    if (node.kind === 'empty' && neededSlots.length === 0) return {};
    if (isNothing(node) && (!short || node.kind === 'empty')) return readEntries([], false, key, findings);
    const hint =
      (node.kind === 'scalar' && lacksSpace(node.value)) ||
      `Write its keys below it, indented, such as \`${(neededSlots[0] ?? slots[0])?.spelling}: …\`.`;
    const value = short ? short.shape.read(node, key, findings) : wrongKind(node, key, findings, 'a map of keys', hint);
    if (!short || value === undefined) return { broken: true };
    const values: Record<string, unknown> = {};
    values[short.name] = value;
    return values;
  }

  return {
    // Each value was read by the shape of its own field, which the compiler cannot follow through the loop.
    read: read as Shape<Values<F>>['read'],
    schema(definitions) {
      const long = recordSchema(slots, exclusive, definitions);
      definitions[spec.id] = short ? { anyOf: [short.shape.schema(definitions), long] } : long;
      return { allOf: [{ $ref: `#/definitions/${spec.id}` }] };
    },
  };
}
