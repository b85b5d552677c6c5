import { suggest } from '../../model/names.ts';
import { isInteger, type Type, types } from '../../model/type.ts';
import { readConstant } from '../constants.ts';
import type { Expr } from '../expr.ts';

/** How a value is held against codes: as an integer, as exact text, or as text in any letter case. */
export type Matching = 'integer' | 'exact' | 'folded';

export function matchingOf({ type, traits }: Pick<Expr, 'type' | 'traits'>): Matching {
  return type.kind !== 'text' ? 'integer' : traits.ignoreCase ? 'folded' : 'exact';
}

export const holdsCodes = (type: Type): boolean => type.kind === 'text' || isInteger(type);

function keyOf(code: string, matching: Matching): string | undefined {
  if (matching === 'integer') return readConstant(code, types.bigint);
  return matching === 'folded' ? code.toLowerCase() : code;
}

interface Keys {
  readonly keys: ReadonlySet<string>;
  readonly problem: string | undefined;
}

export class CodeSet {
  readonly name: string;
  /** As they were typed. */
  readonly codes: readonly string[];
  /** In the order of `codes`. A list has none. */
  readonly meanings: readonly string[] | undefined;
  private readonly byMatching = new Map<Matching, Keys>();

  constructor(name: string, codes: readonly string[], meanings: readonly string[] | undefined) {
    this.name = name;
    this.codes = codes;
    this.meanings = meanings;
  }

  has(value: string, matching: Matching): boolean {
    const key = keyOf(value, matching);
    return key !== undefined && this.keyed(matching).keys.has(key);
  }

  /** Why values cannot be matched in this way, if they cannot. */
  problem(matching: Matching): string | undefined {
    return this.keyed(matching).problem;
  }

  /** The codes as the engine compares them. It folds letter case itself, as it does for the value. */
  spelt(matching: Matching): readonly string[] {
    return matching === 'integer' ? [...this.keyed(matching).keys] : this.codes;
  }

  /** The message and the hint for a constant that is not in the set. */
  stranger(value: string): [message: string, hint: string | undefined] {
    return [`\`${value}\` is not a code of \`${this.name}\`.`, suggest(value, this.codes)];
  }

  private keyed(matching: Matching): Keys {
    const known = this.byMatching.get(matching);
    if (known) return known;
    const keys = new Set<string>();
    let problem: string | undefined;
    for (const code of this.codes) {
      const key = keyOf(code, matching);
      if (key === undefined) problem ??= `The code \`${code}\` of \`${this.name}\` is not an integer.`;
      else if (keys.has(key) && this.meanings) {
        const how = matching === 'integer' ? 'As integers' : 'In any letter case';
        problem ??= `${how}, \`${code}\` and another code of \`${this.name}\` are the same.`;
      } else keys.add(key);
    }
    this.byMatching.set(matching, { keys, problem });
    return { keys, problem };
  }
}
