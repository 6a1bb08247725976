import { closeSync, openSync, readSync } from 'node:fs';
import { inflateSync } from 'node:zlib';
import { applyDelta, readSize, resultSize } from './deltas.ts';
import { type GitObject, ID_DELTA, OBJECT_TYPES, OFFSET_DELTA } from './git-object.ts';

/** A v2 `.idx` file has this header, a fan-out table of 256 counts, and then the sorted ids. */
export const INDEX_HEADER = Buffer.from([0xff, 0x74, 0x4f, 0x63, 0, 0, 0, 2]);
export const FIRST_ID_AT = INDEX_HEADER.length + 256 * 4;
const LARGE_OFFSET = 2 ** 31;
const FIRST_READ_BYTES = 4096;
const MAX_CACHED_BYTES = 256 * 1024;

function readAt(descriptor: number, position: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(descriptor, bytes, 0, length, position));
}

/** Reads objects from one pack, without loading the whole file. */
export class Pack {
  private readonly index: number;
  private readonly data: number;
  private readonly counts: Buffer;
  /** A cache of small trees and commits by offset, since they are usually deltas of one another. */
  private readonly cache = new Map<number, GitObject>();

  /** `path` has no extension. */
  constructor(path: string) {
    this.data = openSync(`${path}.pack`, 'r');
    try {
      this.index = openSync(`${path}.idx`, 'r');
    } catch (error) {
      closeSync(this.data);
      throw error;
    }
    this.counts = readAt(this.index, INDEX_HEADER.length, 256 * 4);
  }

  offsetOf(id: Buffer): number | undefined {
    const upTo = (byte: number): number => (byte < 0 ? 0 : this.counts.readUInt32BE(byte * 4));
    let [low, high] = [upTo(id.readUInt8(0) - 1), upTo(id.readUInt8(0))];
    while (low < high) {
      const middle = (low + high) >>> 1;
      const order = id.compare(readAt(this.index, FIRST_ID_AT + middle * id.length, id.length));
      if (order < 0) high = middle;
      else if (order > 0) low = middle + 1;
      else {
        // The ids are followed by a checksum for each, an offset for each, and the offsets that need eight bytes.
        const offsets = FIRST_ID_AT + upTo(255) * (id.length + 4);
        const offset = readAt(this.index, offsets + middle * 4, 4).readUInt32BE();
        if (offset < LARGE_OFFSET) return offset;
        return Number(readAt(this.index, offsets + upTo(255) * 4 + (offset - LARGE_OFFSET) * 8, 8).readBigUInt64BE());
      }
    }
    return undefined;
  }

  /** Reads an entry without applying deltas. Its compressed length is not stored, so a short read is retried. */
  private entryAt(offset: number, idBytes: number): { code: number; size: number; base?: number; inflate(): Buffer } {
    const head = readAt(this.data, offset, FIRST_READ_BYTES);
    const first = head.readUInt8(0);
    let [high, at] = first & 0x80 ? readSize(head, 1) : [0, 1];
    const [code, size] = [(first >> 4) & 7, high * 16 + (first & 0xf)];
    let base: number | undefined;
    if (code === ID_DELTA) {
      base = this.offsetOf(head.subarray(at, at + idBytes));
      at += idBytes;
    } else if (code === OFFSET_DELTA) {
      let distance = -1;
      do distance = (distance + 1) * 128 + (head.readUInt8(at) & 0x7f);
      while (head.readUInt8(at++) & 0x80);
      base = offset - distance;
    }
    const inflate = (length = size + (size >> 3) + 64): Buffer => {
      const bytes = at + length <= head.length ? head.subarray(at) : readAt(this.data, offset + at, length);
      try {
        return inflateSync(bytes, { chunkSize: size + 64 });
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'Z_BUF_ERROR' || bytes.length < length) throw error;
        return inflate(4 * length);
      }
    };
    return { code, size, base, inflate };
  }

  /** Undefined when it is larger than `maxBytes`. */
  read(offset: number, idBytes: number, maxBytes: number): GitObject | undefined {
    const deltas: [offset: number, delta: Buffer][] = [];
    let [at, object] = [offset, this.cache.get(offset)];
    while (!object) {
      const { code, size, base, inflate } = this.entryAt(at, idBytes);
      const type = OBJECT_TYPES[code - 1];
      if (type && at === offset && size > maxBytes) return undefined;
      const content = inflate();
      if (type) {
        object = this.addToCache(at, { type, content });
        break;
      }
      if (at === offset && resultSize(content)[0] > maxBytes) return undefined;
      if (base === undefined || deltas.some(([seen]) => seen === base)) throw new Error('a delta has no base');
      deltas.push([at, content]);
      [at, object] = [base, this.cache.get(base)];
    }
    for (const [place, delta] of deltas.reverse())
      object = this.addToCache(place, { type: object.type, content: applyDelta(object.content, delta) });
    return object.content.length > maxBytes ? undefined : object;
  }

  private addToCache(offset: number, object: GitObject): GitObject {
    if (object.type !== 'blob' && object.content.length <= MAX_CACHED_BYTES) this.cache.set(offset, object);
    return object;
  }

  close(): void {
    closeSync(this.index);
    closeSync(this.data);
  }
}
