/** Each person's share, in cents. The first few pay the cents that are left over. */
export function split(cents, people) {
  const share = Math.floor(cents / people);
  return Array.from({ length: people }, (_, at) => share + (at < cents % people ? 1 : 0));
}
