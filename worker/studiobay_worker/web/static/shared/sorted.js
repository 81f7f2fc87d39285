/**
 * How many items at the start of a list pass a test that all later ones fail.
 * @template T @param {ArrayLike<T>} items @param {(item: T) => boolean} isBefore
 */
export function countBefore(items, isBefore) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isBefore(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}
