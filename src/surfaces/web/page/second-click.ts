/** The first click of a double click can bring another control under the pointer, which the second must not press. */
export function ignoreStraySecondClicks(): void {
  let first: Element | null = null;
  function onClick(event: MouseEvent): void {
    const control = (event.target as Element).closest('a, button, label, summary');
    if (event.detail <= 1) first = control;
    else if (control && control !== first) {
      event.preventDefault();
      event.stopPropagation();
    }
  }
  addEventListener('click', onClick, { capture: true });
}
