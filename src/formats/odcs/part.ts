import { MapwrightError, present } from '../../model/errors.ts';
import { locate, placeOf } from '../../model/position.ts';
import { isNothing, type Node } from '../yaml/node.ts';

/** Whether leaving the value out loses nothing. */
function isIdle(node: Node): boolean {
  if (node.kind === 'list') return node.items.length === 0;
  if (node.kind === 'map') return node.entries.length === 0;
  return isNothing(node) || (node.kind === 'scalar' && /^(?:false|-1|)$/.test(node.value));
}

/** A map of a contract. It remembers which keys were asked for, so that the others can be listed as skipped. */
export class Part {
  readonly node: Node;
  private readonly asked = new Set<string>();

  constructor(node: Node) {
    this.node = node;
  }

  get where(): string {
    return `${this.node.file.path}:${locate(this.node).line}`;
  }

  get(key: string): Node | undefined {
    this.asked.add(key);
    const value =
      this.node.kind === 'map' ? this.node.entries.find((each) => each.key.value === key)?.value : undefined;
    return value && !isNothing(value) ? value : undefined;
  }

  /** The text as it was typed, so a version `1.10` and a bound of 20 digits stay as they are. */
  text(key: string): string | undefined {
    const node = this.get(key);
    if (node && node.kind !== 'scalar') throw wrong(node, key, 'a single value');
    return node?.value.trim() ? node.value : undefined;
  }

  flag(key: string): boolean | undefined {
    const text = this.text(key);
    if (text !== undefined && !/^(?:true|false|yes|no)$/i.test(text))
      throw wrong(present(this.get(key)), key, 'true or false');
    return text === undefined ? undefined : /^[ty]/i.test(text);
  }

  /** The items of a list. One value is a list of one. */
  items(key: string): readonly Node[] {
    const node = this.get(key);
    return node?.kind === 'list' ? node.items : node ? [node] : [];
  }

  /** Single values, without the nulls. */
  texts(key: string): string[] {
    return this.items(key).flatMap((item) => {
      if (isNothing(item)) return [];
      if (item.kind !== 'scalar') throw wrong(item, key, 'a list of single values');
      return item.value;
    });
  }

  parts(key: string): Part[] {
    return this.items(key).map((item) => {
      if (item.kind !== 'map') throw wrong(item, key, 'made of keys and values');
      return new Part(item);
    });
  }

  part(key: string): Part {
    return this.parts(key)[0] ?? new Part({ ...this.node, kind: 'empty' });
  }

  unread(): string[] {
    const entries = this.node.kind === 'map' ? this.node.entries : [];
    return entries.flatMap(({ key, value }) => (this.asked.has(key.value) || isIdle(value) ? [] : key.value));
  }
}

const wrong = (node: Node, key: string, shape: string) =>
  new MapwrightError(`${placeOf(node)}: \`${key}\` must be ${shape}.`);

/** The custom properties of a part, each as a part with a `value`. */
export function customOf(part: Part): Map<string, Part> {
  return new Map(part.parts('customProperties').map((each) => [each.text('property') ?? '', each]));
}
