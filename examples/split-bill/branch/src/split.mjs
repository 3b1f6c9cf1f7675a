/** Each person's share, in cents, with an optional tip. */
export function split(cents, people, tipPercent = 0) {
  const total = cents * (1 + tipPercent / 100);
  return Array.from({ length: people }, () => Math.round(total / people));
}
