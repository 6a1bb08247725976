/** Local midnight at the start of `day` (YYYY-MM-DD), plus `daysLater`. A bad `day` gives an invalid date. */
export function midnight(day: string | undefined, daysLater = 0): Date {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + daysLater);
  return date;
}
