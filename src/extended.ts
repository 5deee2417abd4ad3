/**
 * `{ ...base, ...more }`, for the path of a call. On Node 20, an object that starts with a spread and then gains a key
 * gets a hidden class of its own every time, which is twenty times slower and slows all code that reads it. Where no
 * key can clash, putting the spread last does as well.
 */
export const extended = <Base extends object, More extends object>(base: Base, more: More): Base & More =>
  Object.assign({}, base, more)
