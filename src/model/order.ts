/** By code unit, so that the order is the same in every locale. */
export const compareTexts = (a: string, b: string): number => Number(a > b) - Number(a < b);

/** For the entries of a map. */
export const byKey = ([a]: readonly [string, unknown], [b]: readonly [string, unknown]): number => compareTexts(a, b);
