/** `a, b, c and 4 more`. */
export function firstOf(items: readonly string[], most = 8): string {
  return items.slice(0, most).join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');
}

export const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();
