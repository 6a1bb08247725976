import { createHash } from 'node:crypto';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32, deflateSync } from 'node:zlib';
import { flush } from '../../system/files.ts';
import { makeDelta, sizeBytes } from './deltas.ts';
import { type GitObject, OBJECT_TYPES, type ObjectFormat, OFFSET_DELTA, objectHash } from './git-object.ts';
import { OWN_PACK_PREFIX, packFolder } from './read-objects.ts';
import { FIRST_ID_AT, INDEX_HEADER } from './read-pack.ts';

const HEADER_BYTES = 12;
/** Git's default `pack.depth`. */
const LONGEST_DELTA_CHAIN = 50;
/** Allocating zlib's default tables takes several times as long as compressing a small object. */
const FOR_SMALL_OBJECTS = { windowBits: 11, memLevel: 3, chunkSize: 1024 };

interface Entry {
  offset: number;
  checksum: number;
  content: Buffer;
  deltas: number;
}

/** Encodes an offset delta's distance: big-endian base 128, with 1 subtracted from each group but the last. */
function distanceBytes(distance: number, more = 0): number[] {
  const high = Math.floor(distance / 128);
  return [...(high > 0 ? distanceBytes(high - 1, 0x80) : []), more | (distance % 128)];
}

const SAMPLE_BYTES = 256 * 1024;

/** Tries a sample of a large blob first. Deflating 10 MB of incompressible data would hold the write lock for 0.3 s. */
function compress(data: Buffer): Buffer {
  if (data.length < 4 * SAMPLE_BYTES) return deflateSync(data, data.length < 2048 ? FOR_SMALL_OBJECTS : {});
  const sample = data.subarray(data.length >> 1).subarray(0, SAMPLE_BYTES);
  const shrinks = deflateSync(sample).length < 0.98 * SAMPLE_BYTES;
  // A chunk size that fits the whole output avoids a copy.
  return deflateSync(data, shrinks ? {} : { level: 0, chunkSize: data.length + SAMPLE_BYTES });
}

/** Collects new objects into one pack, which takes three fsyncs. Loose objects would take two each. */
export class PackWriter {
  private readonly format: ObjectFormat;
  private readonly entries = new Map<string, Entry>();
  private readonly chunks: Buffer[] = [];
  size = HEADER_BYTES;

  constructor(format: ObjectFormat) {
    this.format = format;
  }

  /** Returns the object's id. If the object `like` is in this pack, it is used as a delta base. */
  add(object: GitObject, like = ''): string {
    const oid = objectHash(this.format, object).digest('hex');
    if (this.entries.has(oid)) return oid;
    const base = this.entries.get(like);
    // Git rejects a delta with an empty result.
    const isDelta = base !== undefined && base.deltas < LONGEST_DELTA_CHAIN && object.content.length > 0;
    const data = isDelta ? makeDelta(base.content, object.content) : object.content;
    const code = isDelta ? OFFSET_DELTA : OBJECT_TYPES.indexOf(object.type) + 1;
    const high = Math.floor(data.length / 16);
    const header = Buffer.from([
      (high ? 0x80 : 0) | (code << 4) | (data.length % 16),
      ...(high ? sizeBytes(high) : []),
      ...(isDelta ? distanceBytes(this.size - base.offset) : []),
    ]);
    const body = compress(data);
    const checksum = crc32(body, crc32(header));
    this.entries.set(oid, {
      offset: this.size,
      checksum,
      content: object.content,
      deltas: isDelta ? base.deltas + 1 : 0,
    });
    this.chunks.push(header, body);
    this.size += header.length + body.length;
    return oid;
  }

  private withChecksum(chunks: Buffer[]): [whole: Buffer, checksum: Buffer] {
    const hash = createHash(this.format);
    for (const chunk of chunks) hash.update(chunk);
    const checksum = hash.digest();
    return [Buffer.concat([...chunks, checksum]), checksum];
  }

  private indexOf(packChecksum: Buffer): Buffer {
    const oids = [...this.entries.keys()].sort();
    const ids = Buffer.from(oids.join(''), 'hex');
    const counts = Buffer.alloc(FIRST_ID_AT - INDEX_HEADER.length);
    for (let byte = 0, count = 0; byte < 256; byte++) {
      while (ids[count * packChecksum.length] === byte) count++;
      counts.writeUInt32BE(count, byte * 4);
    }
    const places = Buffer.alloc(oids.length * 8);
    for (const [at, oid] of oids.entries()) {
      const { checksum, offset } = this.entries.get(oid) as Entry;
      places.writeUInt32BE(checksum, at * 4);
      // This throws for a pack over 2 GB, which would need the 64-bit offset table.
      places.writeInt32BE(offset, (oids.length + at) * 4);
    }
    return this.withChecksum([INDEX_HEADER, counts, ids, places, packChecksum])[0];
  }

  /** Writes and fsyncs the pack. The `.idx` goes last, since that makes it visible to git. Needs the write lock. */
  save(gitDir: string): void {
    const header = Buffer.from('PACK\0\0\0\x02\0\0\0\0');
    header.writeUInt32BE(this.entries.size, 8);
    const [pack, checksum] = this.withChecksum([header, ...this.chunks]);
    const folder = packFolder(gitDir);
    // The name is random and not the checksum, so that we never overwrite a pack that another process is reading.
    const name = `${OWN_PACK_PREFIX}${Date.now().toString(36)}-${Math.random().toString(36).slice(2)}`;
    const path = join(folder, name);
    try {
      writeFileSync(`${path}.pack`, pack, { flush: true, flag: 'wx' });
      writeFileSync(`${path}.draft`, this.indexOf(checksum), { flush: true });
      renameSync(`${path}.draft`, `${path}.idx`);
    } catch (error) {
      for (const extension of ['pack', 'draft']) rmSync(`${path}.${extension}`, { force: true });
      throw error;
    }
    flush(folder);
  }
}
