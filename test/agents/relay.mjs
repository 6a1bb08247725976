// Runs inside the network namespace, where it offers the mock model's Unix socket as a loopback port.
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';

const [port, socketPath] = process.argv.slice(2);

createServer((client) => pipeline(client, connect(socketPath), client, () => {})).listen(
  Number(port),
  '127.0.0.1',
  () => console.log('listening'),
);
