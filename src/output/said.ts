/** Removes repeated sentences from a call's warnings. A fetch and then a push often fail with the same message. */
export class Said {
  private readonly sentences = new Set<string>();

  /** Records the text, and returns the sentences of it that are new. */
  add(text: string): string {
    const fresh = sentencesOf(text).filter((sentence) => !this.sentences.has(sentence));
    for (const sentence of fresh) this.sentences.add(sentence);
    return fresh.join(' ');
  }

  has(text: string): boolean {
    return sentencesOf(text).every((sentence) => this.sentences.has(sentence));
  }
}

export function sentencesOf(text: string): string[] {
  return text.split(/(?<=[.?]) (?=[A-Z`-])/);
}
