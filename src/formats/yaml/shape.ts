import type { Text } from '../../model/position.ts';
import { type Findings, isNothing, type Node, written } from './node.ts';

export type JsonSchema = Readonly<Record<string, unknown>>;

/** What a value must look like. The reader and the JSON Schema both come from it. */
export interface Shape<T> {
  /** Gives undefined once it has reported a mistake. `key` is the key or name under which the node stands. */
  read(node: Node, key: Text, findings: Findings): T | undefined;
  /** Records add themselves to `definitions`, and are referred to. */
  schema(definitions: Record<string, JsonSchema>): JsonSchema;
}

const kindNames = { scalar: 'a single value', list: 'a list', map: 'a map', empty: 'nothing' };

/** Reports a node of the wrong kind, unless it stands for a mistake that was reported before. */
export function wrongKind(node: Node, key: Text, findings: Findings, expected: string, hint?: string): undefined {
  if (node.kind === 'broken') return undefined;
  const message = `\`${key.value}\` takes ${expected}, but has ${kindNames[node.kind]}.`;
  findings.report('invalid-value', node, message, hint);
  return undefined;
}

/** A shape whose result goes through `convert`, which may itself report a mistake and give undefined. */
export function converted<T, U>(
  shape: Shape<T>,
  convert: (value: T, key: Text, findings: Findings) => U | undefined,
): Shape<U> {
  return {
    read(node, key, findings) {
      const value = shape.read(node, key, findings);
      return value === undefined ? undefined : convert(value, key, findings);
    },
    schema: shape.schema,
  };
}

/** A list, or one item that stands for a list of one. */
export function list<T>(item: Shape<T>): Shape<readonly T[]> {
  return {
    read(node, key, findings) {
      if (node.kind === 'empty') return [];
      const values = (node.kind === 'list' ? node.items : [node]).map((each) => item.read(each, key, findings));
      return values.every((value) => value !== undefined) ? values : undefined;
    },
    schema(definitions) {
      const items = item.schema(definitions);
      return { anyOf: [{ type: ['array', 'null'], items }, items] };
    },
  };
}

/** A map from names that the author chooses. An entry that cannot be read is left out. */
export function named<T>(entry: Shape<T>): Shape<readonly T[]> {
  return {
    read(node, key, findings) {
      if (isNothing(node)) return [];
      if (node.kind !== 'map') {
        return wrongKind(
          node,
          key,
          findings,
          'a map by name',
          'Write each as `name: …` on its own line, with no dash.',
        );
      }
      const values: T[] = [];
      for (const { key: name, value } of node.entries) {
        const read = entry.read(value, name, findings);
        if (read !== undefined) values.push(read);
      }
      return values;
    },
    schema: (definitions) => ({ type: ['object', 'null'], additionalProperties: entry.schema(definitions) }),
  };
}

/** Like `named`, for what other files refer to. The names in what cannot be read are not reported as unknown. */
export function section<T>(entry: Shape<T>): Shape<readonly T[]> {
  const remembering = <V>(shape: Shape<V>, textOf: (node: Node, key: Text) => string): Shape<V> => ({
    read(node, key, findings) {
      const value = shape.read(node, key, findings);
      if (value === undefined) findings.unparsed.push(textOf(node, key));
      return value;
    },
    schema: shape.schema,
  });
  return remembering(named(remembering(entry, (_, name) => name.value)), (node) => written(node));
}
