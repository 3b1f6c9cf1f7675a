/** The kinds of attack on code. */
export const CATEGORIES = ['edge-case', 'invalid-input', 'invariant', 'real-caller', 'state-order', 'smoke'] as const;
