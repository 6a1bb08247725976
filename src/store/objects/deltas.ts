// Git's delta format: the sizes of the base and the result, then instructions to copy from the base or insert bytes.

const COPY = 0x80;
const MAX_INSERTED = 0x7f;
const MAX_COPIED = 0xffff;

/** Reads a little-endian base-128 varint. Returns its value and end offset. */
export function readSize(bytes: Buffer, start: number): [size: number, end: number] {
  let [size, at] = [0, start];
  for (let scale = 1, more = true; more; scale *= 128) {
    const byte = bytes.readUInt8(at++);
    size += (byte & 0x7f) * scale;
    more = byte >= 0x80;
  }
  return [size, at];
}

export function sizeBytes(size: number): number[] {
  return size < 128 ? [size] : [0x80 | (size % 128), ...sizeBytes(Math.floor(size / 128))];
}

export function resultSize(delta: Buffer): [size: number, end: number] {
  return readSize(delta, readSize(delta, 0)[1]);
}

export function applyDelta(base: Buffer, delta: Buffer): Buffer {
  let [size, at] = resultSize(delta);
  const result = Buffer.allocUnsafe(size);
  /** An instruction's low bits say which bytes of its offset and length are present. */
  const number = (present: number): number => {
    let value = 0;
    for (let byte = 0; byte < 4; byte++) if (present & (1 << byte)) value += delta.readUInt8(at++) * 256 ** byte;
    return value;
  };
  for (size = 0; at < delta.length; ) {
    const step = delta.readUInt8(at++);
    const start = step & COPY ? number(step & 0xf) : at;
    const length = step & COPY ? number((step >> 4) & 0x7) || 0x10000 : step;
    size += (step & COPY ? base : delta).copy(result, size, start, start + length);
    if (!(step & COPY)) at += length;
  }
  return result.subarray(0, size);
}

/** Copies the common prefix and suffix, and inserts the rest. That suits a tree with one changed entry. */
export function makeDelta(base: Buffer, result: Buffer): Buffer {
  const shortest = Math.min(base.length, result.length);
  let [head, tail] = [0, 0];
  while (head < shortest && base[head] === result[head]) head++;
  while (head + tail < shortest && base[base.length - 1 - tail] === result[result.length - 1 - tail]) tail++;

  const steps = [...sizeBytes(base.length), ...sizeBytes(result.length)];
  const copy = (start: number, end: number): void => {
    for (let at = start; at < end; at += MAX_COPIED) {
      const length = Math.min(end - at, MAX_COPIED);
      steps.push(COPY | 0x3f, at & 0xff, (at >> 8) & 0xff, (at >> 16) & 0xff, at >>> 24, length & 0xff, length >> 8);
    }
  };
  copy(0, head);
  for (let at = head; at < result.length - tail; at += MAX_INSERTED) {
    const inserted = result.subarray(at, Math.min(at + MAX_INSERTED, result.length - tail));
    steps.push(inserted.length, ...inserted);
  }
  copy(base.length - tail, base.length);
  return Buffer.from(steps);
}
