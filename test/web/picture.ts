import { crc32, deflateSync } from 'node:zlib';

function chunk(type: string, data: Buffer) {
  const framed = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  framed.writeUInt32BE(data.length);
  framed.writeUInt32BE(crc32(framed.subarray(4, -4)), framed.length - 4);
  return framed;
}

/** A PNG, 30 pixels wide for each bar and 120 high. */
export function barChart(bars: number[]) {
  const [width, height] = [bars.length * 30, 120];
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, height, 8, 6, 0, 0, 0]);
  header.writeUInt32BE(width);
  const pixel = (x: number, y: number) => {
    const bar = bars[Math.floor(x / 30)] ?? 0;
    if (x % 30 < 8 || height - y > bar) return [0, 0, 0, 0];
    return bar > 60 ? [222, 110, 100, 255] : [110, 128, 226, 255];
  };
  const rows = Array.from({ length: height }, (_, y) => [
    0,
    ...Array.from({ length: width }, (_, x) => pixel(x, y)).flat(),
  ]);
  const signature = Buffer.from('\x89PNG\r\n\x1a\n', 'latin1');
  const pixels = deflateSync(Buffer.from(rows.flat()));
  return Buffer.concat([signature, chunk('IHDR', header), chunk('IDAT', pixels), chunk('IEND', Buffer.alloc(0))]);
}
