/** The midnight, in the reader's own zone, that starts a day or one that follows it. An invalid date if there is no such day. */
export function midnight(day: string | undefined, daysLater = 0): Date {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + daysLater);
  return date;
}
