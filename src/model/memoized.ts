interface Store<Key, Value> {
  get(key: Key): Value | undefined;
  set(key: Key, value: Value): unknown;
}

/** A function that computes its result once for each argument. */
export function memoized<Key, Value extends object | string>(
  make: (key: Key) => Value,
  made: Store<Key, Value> = new Map(),
): (key: Key) => Value {
  return (key) => {
    let value = made.get(key);
    if (value === undefined) {
      value = make(key);
      made.set(key, value);
    }
    return value;
  };
}

/** As `memoized`, for a function that outlives its arguments. */
export function weaklyMemoized<Key extends object, Value extends object | string>(make: (key: Key) => Value) {
  return memoized(make, new WeakMap<Key, Value>());
}

/** A value that is made at its first use. */
export function once<Value extends object>(make: () => Value): () => Value {
  let made: Value | undefined;
  return () => (made ??= make());
}
