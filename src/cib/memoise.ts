/** Computes once per object. Sound because no part of a configuration is ever changed in place. */
export function memoise<Key extends object, Value extends object>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => {
    let value = known.get(key);
    if (value === undefined) {
      value = compute(key);
      known.set(key, value);
    }
    return value;
  };
}

/** Computes once per object and second argument. */
export function memoiseWithin<Scope extends object, Key, Value extends object>(
  compute: (scope: Scope, key: Key) => Value,
): (scope: Scope, key: Key) => Value {
  const knownWithin = memoise<Scope, Map<Key, Value>>(() => new Map());
  return (scope, key) => {
    const known = knownWithin(scope);
    let value = known.get(key);
    if (value === undefined) {
      value = compute(scope, key);
      known.set(key, value);
    }
    return value;
  };
}
