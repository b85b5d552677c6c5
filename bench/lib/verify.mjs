export function expect(what, actual, expected) {
  if (actual !== expected) throw new Error(`${what}: expected ${expected}, found ${actual}`);
}
